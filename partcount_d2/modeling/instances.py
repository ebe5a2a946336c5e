"""Between Detectron2's Instances and partcount's Objects. Dots are one (N, P, 2) tensor, padded with NaN."""

from collections.abc import Collection, Sequence

import numpy as np
import torch
from detectron2.structures import Boxes, Instances
from torch import Tensor

from ..labels.model import Object, boxes_of


def padded(rows: Sequence[np.ndarray | None], *row_shape: int) -> Tensor:
    """Rows of unequal length as one tensor. Detectron2 cannot index or move a field that is a list."""
    longest = max((len(row) for row in rows if row is not None), default=0)
    table = np.full((len(rows), longest, *row_shape), np.nan, np.float32)
    for place, row in zip(table, rows, strict=True):
        if row is not None:
            place[: len(row)] = row
    return torch.from_numpy(table)


def to_instances(
    objects: list[Object], photo_size: Sequence[int], size: tuple[int, int], outputs: Collection[str] = ()
) -> Instances:
    """Predictions for a photo of `photo_size`, scaled to `size`, with the fields for the counter's `outputs`."""
    scale = torch.tensor([size[1] / photo_size[1], size[0] / photo_size[0]])
    instances = Instances(size)
    instances.pred_boxes = Boxes(torch.from_numpy(boxes_of(objects)) * scale.repeat(2))
    instances.scores = torch.tensor([obj.score for obj in objects])
    instances.pred_classes = torch.tensor([obj.category for obj in objects], dtype=torch.int64)
    if "counts" in outputs:
        instances.pred_counts = torch.tensor([obj.count for obj in objects], dtype=torch.int64)
    if "variances" in outputs:
        instances.pred_variances = torch.tensor([obj.variance for obj in objects])
    if "parts" in outputs:
        instances.pred_parts = padded([obj.parts for obj in objects], 2) * scale
        instances.pred_part_scores = padded([obj.part_scores for obj in objects])
    return instances


def to_objects(instances: Instances) -> list[Object]:
    fields = instances.to("cpu").get_fields()
    objects = []
    for i, (x1, y1, x2, y2) in enumerate(fields["pred_boxes"].tensor.tolist()):
        obj = Object((x1, y1, x2, y2), int(fields["pred_classes"][i]), score=float(fields["scores"][i]))
        if "pred_counts" in fields:
            obj.count = int(fields["pred_counts"][i])
        if "pred_parts" in fields:
            obj.parts = fields["pred_parts"][i, : obj.count].numpy()
            obj.part_scores = fields["pred_part_scores"][i, : obj.count].numpy()
        objects.append(obj)
    return objects
