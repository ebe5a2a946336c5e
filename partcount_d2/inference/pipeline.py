"""From a photo to counted objects. The PyTorch model and its ONNX export both run through here."""

from dataclasses import replace
from math import ceil
from typing import Protocol

import numpy as np

from ..errors import InputError
from ..labels.model import Object, boxes_of
from ..photos import rescale
from .seams import PIECE_SCORE, across_seams
from .sharing import Claim, share_parts
from .tiling import detector_scale, grid

MAX_TILES = 10_000
_OVERLAP = 0.25  # of neighbouring tiles
# Smaller tiles are tried if they are still this many times the detector's size, and kept if this much surer.
_DETAIL_TO_SPARE, _CLEARLY_SURER = 1.5, 1.25
# The boxes of a batch start in one square of this side, so that its region is small in a photo of any size.
_BATCH_REGION = 2048
# A batch holds about this many crop pixels. Larger ones fall out of a CPU's cache, and are slower.
_PIXELS_PER_BATCH = 250_000


class Networks(Protocol):
    """Photos are (H, W, 3) uint8; boxes are (N, 4) float32, in that array's pixels."""

    detector_size: int
    tile_size: int
    crop_size: tuple[int, int]
    crop_margin: float
    shares_parts: bool
    counts_on_features: bool  # the counter reads the detector's features, not crops of the photo

    def detect(self, photo: np.ndarray, min_score: float) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Boxes, scores and classes, best first."""

    def count(self, photo: np.ndarray, boxes: np.ndarray) -> dict[str, np.ndarray]:
        """What `Counter.forward` returns, with the dots in the photo's pixels."""


def find_objects(networks: Networks, photo: np.ndarray, min_score: float) -> list[Object]:
    """The objects that score at least `min_score`, best first, not yet counted."""
    size, tile_size = (photo.shape[1], photo.shape[0]), networks.tile_size
    scale = detector_scale(size, networks.detector_size, tile_size)
    side = round(networks.detector_size / scale)
    if side >= max(size):
        return _detect(networks, photo, np.array([0, 0, *size]), scale, min_score)
    objects = _detect_in_tiles(networks, photo, side, min_score)
    if not tile_size and side / 2 > _DETAIL_TO_SPARE * networks.detector_size:
        # A panorama's shape does not tell one row of large frames from two rows of smaller ones. The scores do.
        finer = _detect_in_tiles(networks, photo, side // 2, min_score)
        if _certainty(finer) > _CLEARLY_SURER * _certainty(objects) + 1:
            objects = finer
    return [obj for obj in objects if obj.score >= min_score]


def _certainty(objects: list[Object]) -> float:
    return sum(max(0, 2 * obj.score - 1) for obj in objects)


def _detect_in_tiles(networks: Networks, photo: np.ndarray, side: int, min_score: float) -> list[Object]:
    """With weaker objects too, where those may be pieces of others."""
    size, stride = (photo.shape[1], photo.shape[0]), ceil(side * (1 - _OVERLAP))
    if ceil(size[0] / stride) * ceil(size[1] / stride) > MAX_TILES:
        raise InputError(f"has over {MAX_TILES:,} tiles of {side} px. Give a larger --tile.")
    windows, scale = grid(size, (side, side), (stride, stride)), networks.detector_size / side
    found = [_detect(networks, photo, window, scale, min(min_score, PIECE_SCORE)) for window in windows]
    return across_seams(found, windows, size)


def _detect(networks: Networks, photo: np.ndarray, window: np.ndarray, scale: float, min_score: float) -> list[Object]:
    start, stop = window[:2], window[2:]
    small = rescale(photo[start[1] : stop[1], start[0] : stop[0]], scale)
    boxes, scores, classes = networks.detect(small, min_score)
    size = np.tile(stop - start, 2)
    boxes = (boxes * size / np.tile(small.shape[1::-1], 2)).clip(0, size) + np.tile(start, 2)
    return [
        Object((x1, y1, x2, y2), category, score=score)
        for (x1, y1, x2, y2), score, category in zip(boxes.tolist(), scores.tolist(), classes.tolist(), strict=True)
        if min(x2 - x1, y2 - y1) >= 1
    ]


def count_parts(
    networks: Networks, photo: np.ndarray, objects: list[Object], keep_all: bool = False, threshold: float = 0
) -> list[Object]:
    """Copies of `objects` with their counts and, from counters that place them, as many dots.

    Sharing drops a detection that only repeats others. `keep_all` is for boxes that a person drew.
    Detections that score under `threshold` leave the others as they would be without them.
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
    weak = [obj.score < threshold and not keep_all for obj in objects]
    claims = list(map(Claim, counted, counts, outputs["parts"], outputs["part_scores"], weak))
    choices = share_parts(claims, not keep_all) if networks.shares_parts else [claim.best_dots() for claim in claims]
    return [
        replace(claim.obj, count=len(kept), parts=claim.dots[kept], part_scores=claim.scores[kept])
        for claim, kept in zip(claims, choices, strict=True)
        if kept is not None
    ]


def _run_counter(networks: Networks, photo: np.ndarray, boxes: np.ndarray) -> dict[str, np.ndarray]:
    """The counter's outputs, a row per box, from batches of neighbouring boxes of like size."""
    if networks.counts_on_features:
        size = photo.shape[1], photo.shape[0]
        scale = detector_scale(size, networks.detector_size, networks.tile_size)
        return _count_in_region(networks, photo, boxes, np.zeros(2, int), np.array(size), scale)
    # RoIAlign takes one sample per crop pixel. Where those would lie far apart, the photo is halved first.
    steps = ((boxes[:, 2:] - boxes[:, :2]) / networks.crop_size[::-1]).min(1)
    halvings = np.log2(steps.clip(1)).astype(int)
    step = max(1, _PIXELS_PER_BATCH // (networks.crop_size[0] * networks.crop_size[1]))
    kinds = np.column_stack([halvings, boxes[:, :2].clip(0) // (_BATCH_REGION << halvings)[:, None]])
    order, batches = np.lexsort((boxes[:, 0], *kinds.T)), []
    for members in np.split(order, np.flatnonzero(np.diff(kinds[order], axis=0).any(1)) + 1):
        alike, level = boxes[members], halvings[members[0]]
        batches += [_run_batch(networks, photo, alike[i : i + step], 2**level) for i in range(0, len(alike), step)]
    return {key: np.concatenate([batch[key] for batch in batches])[order.argsort()] for key in batches[0]}


def _run_batch(networks: Networks, photo: np.ndarray, boxes: np.ndarray, shrink: int) -> dict[str, np.ndarray]:
    """Hands over only the region that the crops need, since the network turns all it gets into floats."""
    reach = networks.crop_margin * (boxes[:, 2:] - boxes[:, :2]) + 2 * shrink
    limit = np.array(photo.shape[1::-1])
    start = (boxes[:, :2] - reach).min(0).astype(int).clip(0, limit - 1) // shrink * shrink
    stop = (boxes[:, 2:] + reach).max(0).astype(int).clip(start + 1, limit)
    return _count_in_region(networks, photo, boxes, start, stop, 1 / shrink)


def _count_in_region(
    networks: Networks, photo: np.ndarray, boxes: np.ndarray, start: np.ndarray, stop: np.ndarray, factor: float
) -> dict[str, np.ndarray]:
    region = rescale(photo[start[1] : stop[1], start[0] : stop[0]], factor)
    scale = (stop - start) / region.shape[1::-1]
    outputs = networks.count(region, ((boxes - np.tile(start, 2)) / np.tile(scale, 2)).astype(np.float32))
    if "parts" in outputs:
        outputs["parts"] = outputs["parts"] * scale + start
    return outputs
