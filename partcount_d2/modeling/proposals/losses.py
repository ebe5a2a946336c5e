"""AttentionMask's losses, with its weights."""

from torch import Tensor
from torch.nn import functional as F

WEIGHTS = {"loss_objectness": 0.5, "loss_mask": 1.25, "loss_window_attention": 1.25, "loss_scale_attention": 0.25}
_NEGATIVES_PER_POSITIVE = 3


def window_loss(logits: Tensor, targets: Tensor, drawn: Tensor) -> Tensor:
    """The mean cross-entropy of the windows that were `drawn`; the others only fill the batch."""
    losses = F.binary_cross_entropy_with_logits(logits.float(), targets, reduction="none")
    return (losses.reshape(len(drawn), -1).mean(1) * drawn).sum() / drawn.sum().clamp(min=1)


def scale_attention_loss(logits: Tensor, positive: Tensor, negative: Tensor, levels: Tensor, count: int) -> Tensor:
    """Summed over the `count` levels. A level's negatives together weigh what three per positive would."""

    def by_level(values: Tensor) -> Tensor:
        return values.new_zeros(count).index_add(0, levels, values.sum(0))

    losses = F.binary_cross_entropy_with_logits(logits.float(), positive.float(), reduction="none")
    on, off = (by_level(losses * cells) / by_level(cells.float()).clamp(min=1) for cells in (positive, negative))
    return (on + _NEGATIVES_PER_POSITIVE * off).sum() / (1 + _NEGATIVES_PER_POSITIVE)
