"""A model's figures as text."""

from math import isnan

from ..metrics.summary import Figures


def describe(figures: Figures) -> str:
    return "\n".join(f"{name:<15}{line}" for name, line in figure_lines(figures).items())


def figure_lines(figures: Figures) -> dict[str, str]:
    return _mask_lines(figures) if "masks" in figures else _count_lines(figures)


def _mask_lines(figures: Figures) -> dict[str, str]:
    masks, recall = figures["masks"], {name: _share(value) for name, value in figures["proposals"].items()}
    return {
        "Masks": f"F1 {_share(masks['F1'])}, precision {_share(masks['precision'])}, "
        f"recall {_share(masks['recall'])} at IoU 0.5, of {masks['objects']} objects",
        "Counts": f"off by {_shown(masks['count_MAE'], '{:.2f}')} objects a photo on average",
        "Proposals": f"AR@10 {recall['AR@10']}, AR@100 {recall['AR@100']} (very small {recall['AR@100_XS']}, "
        f"small {recall['AR@100_S']}, medium {recall['AR@100_M']})",
    }


def _count_lines(figures: Figures) -> dict[str, str]:
    box, count, parts = figures["bbox"], figures["count"], figures["parts"]
    lines = {
        "Boxes": f"AP {_share(box['AP'])}, AP50 {_share(box['AP50'])}, precision {_share(box['precision'])}, "
        f"recall {_share(box['recall'])}, of {box['objects']} objects",
        "Counts": f"{_errors(count)} at recall {_share(count['recall'])}",
    }
    if "count_on_true_boxes" in figures:
        lines["On true boxes"] = _errors(figures["count_on_true_boxes"])
    lines["Dots"] = f"AP {_share(parts['AP'])} at the paper's radius, {_share(parts['AP_strict'])} at the strict one"
    if "interval" in figures:
        interval = figures["interval"]
        lines["Intervals"] = f"cover {_share(interval['coverage'])}, {interval['width']:.1f} parts wide on average"
    return lines


def _errors(count: dict[str, float]) -> str:
    zeros = f" ({count['zero_part_objects']} with no parts, not in MRD)" if count["zero_part_objects"] else ""
    return (
        f"MRD {_shown(count['MRD'], '{:.1f}%')}, 1-FVU {_shown(count['1-FVU'], '{:.3f}')}, "
        f"MAE {_shown(count['MAE'], '{:.2f}')}, bias {_shown(count['bias'], '{:+.2f}')}, "
        f"on {count['objects']} objects{zeros}"
    )


def _share(percent: float) -> str:
    return _shown(percent / 100, "{:.3f}")


def _shown(value: float, form: str) -> str:
    return "n/a" if isnan(value) else form.format(value)
