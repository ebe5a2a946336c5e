"""From a photo to counted objects. The PyTorch model and its ONNX export both run through here."""

from dataclasses import replace
from typing import Protocol

import numpy as np

from ..labels.model import Object, boxes_of
from ..photos import rescale
from .sharing import Claim, share_parts

# A batch holds about this many crop pixels. Larger ones fall out of a CPU's cache, and are slower.
_PIXELS_PER_BATCH = 250_000


class Networks(Protocol):
    """Photos are (H, W, 3) uint8; boxes are (N, 4) float32, in that array's pixels."""

    detector_size: int
    crop_size: tuple[int, int]
    crop_margin: float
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


def count_parts(networks: Networks, photo: np.ndarray, objects: list[Object], keep_all: bool = False) -> list[Object]:
    """Copies of `objects` with their counts and, from counters that place them, as many dots.

    Sharing drops a detection that only repeats others. `keep_all` is for boxes that a person drew.
    """
    if not objects:
        return []
    outputs = _run_counter(networks, photo, boxes_of(objects))
    counts = outputs["counts"].clip(0).tolist()
    variances = outputs["variances"].tolist() if "variances" in outputs else [None] * len(objects)
    counted = [
        replace(obj, count=round(count), variance=variance, parts=None)
        for obj, count, variance in zip(objects, counts, variances, strict=True)
    ]
    if "parts" not in outputs:
        return counted
    claims = list(map(Claim, counted, counts, outputs["parts"], outputs["part_scores"]))
    choices = share_parts(claims, not keep_all) if networks.shares_parts else [claim.best_dots() for claim in claims]
    return [
        replace(claim.obj, count=len(kept), parts=claim.dots[kept], part_scores=claim.scores[kept])
        for claim, kept in zip(claims, choices, strict=True)
        if kept is not None
    ]


def _run_counter(networks: Networks, photo: np.ndarray, boxes: np.ndarray) -> dict[str, np.ndarray]:
    """The counter's outputs, a row per box, from batches of neighbouring boxes of like size."""
    # RoIAlign takes one sample per crop pixel. Where those would lie far apart, the photo is halved first.
    steps = ((boxes[:, 2:] - boxes[:, :2]) / networks.crop_size[::-1]).min(1)
    halvings = np.log2(steps.clip(1)).astype(int)
    size = max(1, _PIXELS_PER_BATCH // (networks.crop_size[0] * networks.crop_size[1]))
    order, batches = np.lexsort((boxes[:, 0], halvings)), []
    for level in np.unique(halvings):
        alike = boxes[order[halvings[order] == level]]
        batches += [_run_batch(networks, photo, alike[i : i + size], 2**level) for i in range(0, len(alike), size)]
    return {key: np.concatenate([batch[key] for batch in batches])[order.argsort()] for key in batches[0]}


def _run_batch(networks: Networks, photo: np.ndarray, boxes: np.ndarray, shrink: int) -> dict[str, np.ndarray]:
    """Hands over only the region that the crops need, since the network turns all it gets into floats."""
    reach = networks.crop_margin * (boxes[:, 2:] - boxes[:, :2]) + 2 * shrink
    limit = np.array(photo.shape[1::-1])
    start = (boxes[:, :2] - reach).min(0).astype(int).clip(0, limit - 1) // shrink * shrink
    stop = (boxes[:, 2:] + reach).max(0).astype(int).clip(start + 1, limit)
    region = rescale(photo[start[1] : stop[1], start[0] : stop[0]], 1 / shrink)
    scale = (stop - start) / region.shape[1::-1]
    outputs = networks.count(region, ((boxes - np.tile(start, 2)) / np.tile(scale, 2)).astype(np.float32))
    if "parts" in outputs:
        outputs["parts"] = outputs["parts"] * scale + start
    return outputs
