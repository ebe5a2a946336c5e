"""From a photo to counted objects. The PyTorch model and its ONNX export both run through here."""

from dataclasses import replace
from typing import Protocol

import numpy as np

from ..labels.model import Object, boxes_of
from ..photos import rescale
from .sharing import Claim, share_parts

# Bounds the counter's memory: a batch holds about this many crop pixels.
_PIXELS_PER_BATCH = 1_000_000


class Networks(Protocol):
    """Photos are (H, W, 3) uint8; boxes are (N, 4) float32, in that array's pixels."""

    detector_size: int
    crop_size: tuple[int, int]
    shares_parts: bool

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
    if not objects:
        return []
    boxes = boxes_of(objects).astype(np.float32)
    size = max(1, _PIXELS_PER_BATCH // (networks.crop_size[0] * networks.crop_size[1]))
    batches = [networks.count(photo, boxes[start : start + size]) for start in range(0, len(boxes), size)]
    outputs = {key: np.concatenate([batch[key] for batch in batches]) for key in batches[0]}

    counts = outputs["counts"].clip(0).tolist()
    variances = outputs["variances"].tolist() if "variances" in outputs else [None] * len(objects)
    counted = [
        replace(obj, count=round(count), variance=variance, parts=None)
        for obj, count, variance in zip(objects, counts, variances, strict=True)
    ]
    if "parts" in outputs:
        claims = list(map(Claim, objects, counts, outputs["parts"], outputs["part_scores"]))
        choices = share_parts(claims) if networks.shares_parts else [claim.best_dots() for claim in claims]
        for obj, claim, kept in zip(counted, claims, choices, strict=True):
            obj.count, obj.parts, obj.part_scores = len(kept), claim.dots[kept], claim.scores[kept]
    return counted
