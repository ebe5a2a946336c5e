"""Makes one set of boxes from those that overlapping windows gave, so that each object is there once, and whole."""

from dataclasses import dataclass, replace

import numpy as np

from ..labels.model import Object, boxes_of
from ..metrics.matching import box_iou
from .tiling import Neighbours, cut_sides, merge

# The weakest detection that may be a piece of an object. It is fixed, so that no box depends on the lowest score.
PIECE_SCORE = 0.15
# A box stops a little short of the edge that cuts its object. A share of the window's long side.
_EDGE = 0.01
_SAME_OBJECT = 0.4  # IoU


@dataclass
class _Sighting:
    obj: Object
    window: np.ndarray
    is_cut: bool


def across_seams(found: list[list[Object]], windows: np.ndarray, size: tuple[int, int]) -> list[Object]:
    """Best first. `found` has each window's objects, in the photo's pixels."""
    margin = _EDGE * (windows[0, 2:] - windows[0, :2]).max()
    near, sightings = Neighbours(windows), []
    for index, objects in enumerate(found):
        others = windows[near.of(index)]
        for obj, cut in zip(objects, cut_sides(boxes_of(objects), windows[index], size, margin), strict=True):
            if not (cut.any() and _seen_better(np.array(obj.box), cut, others, size, margin)):
                sightings.append(_Sighting(obj, windows[index], cut.any()))
    sightings = _joined(sorted(sightings, key=lambda sighting: -sighting.obj.score))
    boxes = boxes_of([sighting.obj for sighting in sightings])

    def overlap(index: int, others: np.ndarray) -> np.ndarray:
        return box_iou(boxes[[index]], boxes[others])[0] * [_may_match(sightings[index], sightings[i]) for i in others]

    scores = np.array([sighting.obj.score for sighting in sightings])
    return [sightings[index].obj for index in merge(boxes, scores, overlap, _SAME_OBJECT)]


def _seen_better(box: np.ndarray, cut: np.ndarray, windows: np.ndarray, size: tuple[int, int], margin: float) -> bool:
    """Whether one of the windows shows all of this piece, and goes on where it is cut."""
    holds = ((box - windows) * (1, 1, -1, -1) >= 0).all(1)
    cut_there = cut_sides(box, windows, size, margin)
    return bool((holds & (cut_there <= cut).all(1) & (cut_there < cut).any(1)).any())


def _joined(sightings: list[_Sighting]) -> list[_Sighting]:
    """An object that is larger than the overlap is cut in every window. The best piece takes in the others."""
    near = Neighbours(boxes_of([sighting.obj for sighting in sightings]))
    taken, whole = set(), []
    for first, best in enumerate(sightings):
        if first in taken:
            continue
        taken.add(first)
        pieces = [first]
        for piece in pieces:  # grows on the way
            for other in near.of(piece).tolist():
                free = other not in taken and all(_may_match(sightings[i], sightings[other]) for i in pieces)
                if free and _continues(sightings[piece], sightings[other]):
                    taken.add(other)
                    pieces.append(other)
        boxes = boxes_of([sightings[piece].obj for piece in pieces])
        (x1, y1), (x2, y2) = boxes[:, :2].min(0).tolist(), boxes[:, 2:].max(0).tolist()
        whole.append(replace(best, obj=replace(best.obj, box=(x1, y1, x2, y2))))
    return whole


def _may_match(one: _Sighting, other: _Sighting) -> bool:
    """Within a window, the detector has already told the objects apart."""
    return one.obj.category == other.obj.category and bool((one.window != other.window).any())


def _continues(one: _Sighting, other: _Sighting) -> bool:
    """Whether one is cut, and the two agree in the part of the photo that both windows show."""
    if not (one.is_cut or other.is_cut) or min(one.obj.score, other.obj.score) < PIECE_SCORE:
        return False
    start, stop = np.maximum(one.window, other.window)[:2], np.minimum(one.window, other.window)[2:]
    boxes = boxes_of([one.obj, other.obj]).clip(np.tile(start, 2), np.tile(stop, 2))
    return bool(box_iou(boxes[:1], boxes[1:]).item() > _SAME_OBJECT)
