"""Detectron2's RetinaNet, for photos that are partly labelled and may hold any number of objects."""

from typing import Any

import torch
from detectron2.config import CfgNode, configurable
from detectron2.layers import cat
from detectron2.modeling import RetinaNet
from detectron2.structures import Boxes, ImageList, Instances
from detectron2.structures.boxes import matched_pairwise_iou
from fvcore.nn import giou_loss
from torch import Tensor
from torch.nn import functional as F
from torchvision.ops import nms

Pyramid = dict[str, Tensor]


class Detector(RetinaNet):
    @configurable
    def __init__(self, *, quality_scores: bool = False, **retinanet: Any) -> None:
        super().__init__(**retinanet)
        self.quality_scores = quality_scores

    @classmethod
    def from_config(cls, cfg: CfgNode) -> dict[str, Any]:
        return super().from_config(cfg) | {"quality_scores": cfg.MODEL.RETINANET.QUALITY_SCORES}

    def normalise(self, images: Tensor) -> Tensor:
        return (images - self.pixel_mean) / self.pixel_std

    def batch_pyramid(self, images: list[Tensor]) -> Pyramid:
        """Of (3, H, W) images, padded to one size."""
        batch = ImageList.from_tensors([self.normalise(x) for x in images], self.backbone.size_divisibility)
        return self.backbone(batch.tensor)

    def pyramid(self, image: Tensor) -> Pyramid:
        """Of one (3, H, W) image. Unlike ImageList, this traces to a graph for any size."""
        (height, width), stride = image.shape[1:], self.backbone.size_divisibility
        padding = [0, (stride - width % stride) % stride, 0, (stride - height % stride) % stride]
        return self.backbone(F.pad(self.normalise(image)[None], padding))

    def training_losses(self, pyramid: Pyramid, truth: list[Instances], exhaustive: list[bool]) -> dict[str, Tensor]:
        """Where a photo is not `exhaustive`, no anchor is background."""
        anchors, logits, deltas = self._dense_predictions(pyramid)
        labels, boxes = self.label_anchors(anchors, truth)
        for photo_labels, all_boxed in zip(labels, exhaustive, strict=True):
            if not all_boxed:
                photo_labels[photo_labels == self.num_classes] = -1
        if not self.quality_scores:
            return self.losses(anchors, logits, labels, deltas, boxes)
        return self._quality_losses(Boxes.cat(anchors), cat(logits, 1), torch.stack(labels), cat(deltas, 1), boxes)

    def _quality_losses(
        self, anchors: Boxes, logits: Tensor, labels: Tensor, deltas: Tensor, true_boxes: list[Tensor]
    ) -> dict[str, Tensor]:
        """The quality focal loss of Li et al. (2020), and GIoU."""
        photo, place = ((labels >= 0) & (labels < self.num_classes)).nonzero().unbind(1)
        found = self.box2box_transform.apply_deltas(deltas[photo, place], anchors.tensor[place])
        true = torch.stack(true_boxes)[photo, place]
        logits = logits.float()
        targets = torch.zeros_like(logits)
        targets[photo, place, labels[photo, place]] = matched_pairwise_iou(Boxes(found.detach()), Boxes(true))
        errors = F.binary_cross_entropy_with_logits(logits, targets, reduction="none")
        errors = errors * (logits.sigmoid() - targets) ** 2 * (labels >= 0)[..., None]
        positives = self._ema_update("loss_normalizer", max(len(place), 1), 100)
        return {"loss_cls": errors.sum() / positives, "loss_box_reg": giou_loss(found, true).sum() / positives}

    def detect(self, image: Tensor, min_score: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Boxes (N, 4), scores (N,) and classes (N,) in a (3, H, W) image, best first.

        Unlike RetinaNet's own inference, this has no cap on N, and traces to a graph for any image size.
        """
        height, width = image.shape[1:]
        anchors, logits, deltas = self._dense_predictions(self.pyramid(image))
        scores = cat(logits, 1)[0].float().sigmoid()
        places, classes = (scores >= min_score).nonzero().unbind(1)
        scores = scores[places, classes]
        boxes = self.box2box_transform.apply_deltas(
            cat(deltas, 1)[0][places], cat([level.tensor for level in anchors])[places]
        )
        # Classes are moved apart, so that one NMS serves them all.
        apart = boxes + (classes * 4 * (height + width))[:, None].float()
        keep = nms(apart, scores, self.test_nms_thresh)
        return boxes[keep], scores[keep], classes[keep]

    def _dense_predictions(self, pyramid: Pyramid) -> tuple[list[Boxes], list[Tensor], list[Tensor]]:
        """Per level: anchors (A, 4), logits (N, A, classes) and box deltas (N, A, 4)."""
        features = [pyramid[name] for name in self.head_in_features]
        logits, deltas = self._transpose_dense_predictions(self.head(features), [self.num_classes, 4])
        return self.anchor_generator(features), logits, deltas
