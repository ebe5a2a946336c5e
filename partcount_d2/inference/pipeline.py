"""From a photo to counted objects. The PyTorch model and its ONNX export both run through here."""

from dataclasses import replace
from typing import Protocol

import numpy as np

from ..labels.model import Object, boxes_of
from ..photos import rescale

# Bounds the counter's memory: a batch holds about this many crop pixels.
_PIXELS_PER_BATCH = 1_000_000


class Networks(Protocol):
    """Photos are (H, W, 3) uint8; boxes are (N, 4) float32, in that array's pixels."""

    detector_size: int
    crop_size: tuple[int, int]

    def detect(self, photo: np.ndarray, min_score: float) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Boxes, scores and classes, best first."""

    def count(self, photo: np.ndarray, boxes: np.ndarray) -> dict[str, np.ndarray]:
        """What `Counter.forward` returns, with the dots in the photo's pixels."""


def find_objects(networks: Networks, photo: np.ndarray, min_score: float) -> list[Object]:
    """The objects that score at least `min_score`, best first, not yet counted."""
    small = rescale(photo, networks.detector_size / max(photo.shape[:2]))
    boxes, scores, classes = networks.detect(small, min_score)
    size = np.tile(photo.shape[1::-1], 2)
    boxes = (boxes * size / np.tile(small.shape[1::-1], 2)).clip(0, size)
    return [
        Object((x1, y1, x2, y2), category, score=score)
        for (x1, y1, x2, y2), score, category in zip(boxes.tolist(), scores.tolist(), classes.tolist(), strict=True)
        if min(x2 - x1, y2 - y1) >= 1
    ]


def count_parts(networks: Networks, photo: np.ndarray, objects: list[Object]) -> list[Object]:
    """Copies of `objects` with their counts and, from counters that place them, as many dots."""
    batch_size = max(1, _PIXELS_PER_BATCH // (networks.crop_size[0] * networks.crop_size[1]))
    counted = []
    for start in range(0, len(objects), batch_size):
        batch = objects[start : start + batch_size]
        outputs = networks.count(photo, boxes_of(batch).astype(np.float32))
        counted += [_counted(obj, {key: rows[i] for key, rows in outputs.items()}) for i, obj in enumerate(batch)]
    return counted


def _counted(obj: Object, output: dict[str, np.ndarray]) -> Object:
    count = max(0, round(float(output["counts"])))
    variance = float(output["variances"]) if "variances" in output else None
    if "parts" not in output:
        return replace(obj, count=count, variance=variance, parts=None)
    parts, scores = output["parts"][:count], output["part_scores"][:count]
    return replace(obj, count=len(parts), variance=variance, parts=parts, part_scores=scores)
