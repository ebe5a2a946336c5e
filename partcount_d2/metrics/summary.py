"""All figures for one model on one labelled set. `train_net.py` and `partcount evaluate` both end here."""

from dataclasses import dataclass
from math import nan

import numpy as np

from ..labels.model import Object, Photo, boxes_of
from .box_ap import box_ap
from .counts import count_errors
from .matching import match_boxes
from .part_ap import part_ap

Figures = dict[str, dict[str, float]]
Pair = tuple[Object, Object]  # predicted, true


@dataclass
class Outcome:
    """What a model made of one labelled photo."""

    truth: Photo
    candidates: list[Object]  # all detections, for AP
    objects: list[Object]  # those at the working threshold, counted
    on_true_boxes: list[Object] | None = None  # in the order of `truth.objects`

    def matches(self, iou: float = 0.5) -> list[Pair]:
        found, true = sorted(self.objects, key=lambda obj: -obj.score), self.truth.objects
        indices = match_boxes(boxes_of(found), _classes(found), boxes_of(true), _classes(true), iou)
        return [(obj, true[index]) for obj, index in zip(found, indices, strict=True) if index >= 0]


def summarise(outcomes: list[Outcome]) -> Figures:
    matches = [outcome.matches() for outcome in outcomes]
    pairs = [pair for photo in matches for pair in photo]
    # Where objects lack a box, an unmatched detection may well be right.
    judged = [(len(m), len(o.objects)) for m, o in zip(matches, outcomes, strict=True) if o.truth.exhaustive]
    true_objects = sum(len(outcome.truth.objects) for outcome in outcomes)
    figures = {
        "bbox": {
            **box_ap([o.truth for o in outcomes], [o.candidates for o in outcomes]),
            "precision": _percent(sum(right for right, _ in judged), sum(found for _, found in judged)),
            "recall": _percent(len(pairs), true_objects),
            "objects": true_objects,
        },
        "count": _count_figures(pairs),
    }
    counted = sum(obj.count is not None for outcome in outcomes for obj in outcome.truth.objects)
    figures["count"]["recall"] = _percent(figures["count"]["objects"], counted)
    looser, stricter = (_count_figures([p for o in outcomes for p in o.matches(iou)])["MRD"] for iou in (0.3, 0.7))
    figures["count"]["MRD_over_IoUs"] = (looser + figures["count"]["MRD"] + stricter) / 3
    if any(outcome.on_true_boxes is not None for outcome in outcomes):
        given = [zip(o.on_true_boxes, o.truth.objects, strict=True) for o in outcomes if o.on_true_boxes]
        figures["count_on_true_boxes"] = _count_figures([pair for photo in given for pair in photo])
    figures["parts"] = part_ap(pairs)
    intervals = [(*found.interval, true.count) for found, true in pairs if found.interval and true.count is not None]
    if intervals:
        low, high, true = np.array(intervals).T
        covered = int(((low <= true) & (true <= high)).sum())
        figures["interval"] = {"coverage": _percent(covered, len(true)), "width": float((high - low).mean())}
    return figures


def _count_figures(pairs: list[Pair]) -> dict[str, float]:
    counts = [(found.count, true.count) for found, true in pairs if true.count is not None]
    return count_errors(*np.array(counts, dtype=float).reshape(-1, 2).T)


def _classes(objects: list[Object]) -> np.ndarray:
    return np.array([obj.category for obj in objects], dtype=int)


def _percent(part: float, whole: float) -> float:
    return 100 * part / whole if whole else nan
