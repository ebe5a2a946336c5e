"""A mask model's figures as text."""

from ..metrics.summary import Figures
from .figures import _share, _shown


def mask_lines(figures: Figures) -> dict[str, str]:
    masks, recall = figures["masks"], {name: _share(value) for name, value in figures["proposals"].items()}
    return {
        "Masks": f"F1 {_share(masks['F1'])}, precision {_share(masks['precision'])}, "
        f"recall {_share(masks['recall'])} at IoU 0.5, of {masks['objects']} objects",
        "Counts": f"off by {_shown(masks['count_MAE'], '{:.2f}')} objects a photo on average",
        "Proposals": f"AR@10 {recall['AR@10']}, AR@100 {recall['AR@100']} (very small {recall['AR@100_XS']}, "
        f"small {recall['AR@100_S']}, medium {recall['AR@100_M']})",
    }
