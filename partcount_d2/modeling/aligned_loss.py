"""Task-aligned anchor targets (Feng et al., TOOD, 2021) with a quality focal loss (Li et al., 2020).

Fixed IoU rules hand an anchor between two touching objects to either by chance, and say nothing about
which of several boxes is best. Here an object takes the anchors that already predict it well, and a
score estimates its box's IoU, so NMS keeps the best box.
"""

import torch
from detectron2.structures import Instances
from fvcore.nn import giou_loss
from torch import Tensor
from torch.nn import functional as F
from torchvision.ops import box_iou

_ANCHORS_PER_OBJECT = 10
_BOX_LOSS_WEIGHT = 2.0


def aligned_losses(
    anchors: Tensor, logits: Tensor, boxes: list[Tensor], truth: list[Instances], exhaustive: list[bool]
) -> dict[str, Tensor]:
    """`anchors` are (A, 4), `logits` (N, A, classes), and the predicted `boxes` N times (A, 4)."""
    scores = logits.detach().sigmoid()
    assigned = [_assign(anchors, s, b.detach(), t) for s, b, t in zip(scores, boxes, truth, strict=True)]
    targets, true_boxes = (torch.stack(column) for column in zip(*assigned, strict=True))
    quality = targets.sum(2)
    positive = quality > 0
    known = positive | positive.new_tensor(exhaustive)[:, None]

    focal = F.binary_cross_entropy_with_logits(logits, targets, reduction="none")
    focal = focal * (logits.sigmoid() - targets) ** 2
    misfit = giou_loss(torch.stack(boxes)[positive], true_boxes[positive])
    total = quality.sum().clamp(min=_ANCHORS_PER_OBJECT)
    return {
        "loss_cls": focal[known].sum() / total,
        "loss_box_reg": _BOX_LOSS_WEIGHT * (misfit * quality[positive]).sum() / total,
    }


def _assign(anchors: Tensor, scores: Tensor, boxes: Tensor, truth: Instances) -> tuple[Tensor, Tensor]:
    """Each anchor's target scores (A, classes) and true box (A, 4) in one photo."""
    if len(truth) == 0:
        return torch.zeros_like(scores), torch.zeros_like(boxes)
    true_boxes = truth.gt_boxes.tensor
    centres = (anchors[:, :2] + anchors[:, 2:]) / 2
    inside = ((centres > true_boxes[:, None, :2]) & (centres < true_boxes[:, None, 2:])).all(2)
    # An object that lies between the anchors' centres still gets one.
    inside.scatter_(1, box_iou(true_boxes, anchors).argmax(1, keepdim=True), True)
    iou = box_iou(true_boxes, boxes) * inside  # (objects, A)
    alignment = scores[:, truth.gt_classes].T.sqrt() * iou**6
    best = alignment.topk(min(_ANCHORS_PER_OBJECT, len(anchors)), dim=1).indices
    iou = iou * torch.zeros_like(iou).scatter_(1, best, 1)

    owner = iou.argmax(0)
    owned = (F.one_hot(owner, len(truth)).T > 0) & (iou > 0)
    alignment, iou = alignment * owned, iou * owned
    # An object's best anchor aims at the best IoU; the others at less.
    quality = alignment / alignment.amax(1, keepdim=True).clamp(min=1e-20) * iou.amax(1, keepdim=True)
    return F.one_hot(truth.gt_classes[owner], scores.shape[1]) * quality.sum(0)[:, None], true_boxes[owner]
