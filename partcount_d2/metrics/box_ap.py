"""Box AP as COCO defines it, with no cap on detections. COCOeval takes minutes for thousands of objects in a photo."""

from math import nan

import numpy as np

from ..labels.model import Object, Photo, boxes_of, classes_of
from .matching import match_boxes_at

_IOUS = np.linspace(0.5, 0.95, 10)
_RECALLS = np.linspace(0, 1, 101)


def box_ap(truth: list[Photo], detections: list[list[Object]]) -> dict[str, float]:
    """AP over IoU 0.5 to 0.95, and AP50, in percent."""
    categories, totals = np.unique([obj.category for photo in truth for obj in photo.objects], return_counts=True)
    if not len(categories):
        return {"AP": nan, "AP50": nan}
    ranked = [sorted(objects, key=lambda obj: -obj.score) for objects in detections]
    found = [obj for objects in ranked for obj in objects]
    order = np.argsort([-obj.score for obj in found], kind="stable")
    hits = np.hstack(list(map(_hits, truth, ranked)))[:, order]
    # Where objects lack a box, an unmatched detection is neither right nor wrong.
    judged = hits | np.repeat([photo.exhaustive for photo in truth], list(map(len, ranked)))[order]
    classes = classes_of(found)[order]
    by_iou = [
        np.mean([_precision(hit[kept & (classes == c)], total) for c, total in zip(categories, totals, strict=True)])
        for hit, kept in zip(hits, judged, strict=True)
    ]
    return {"AP": 100 * float(np.mean(by_iou)), "AP50": 100 * float(by_iou[0])}


def _hits(photo: Photo, found: list[Object]) -> np.ndarray:
    """(IoU thresholds, detections)"""
    true = photo.objects
    return np.array([*match_boxes_at(boxes_of(found), classes_of(found), boxes_of(true), classes_of(true), _IOUS)]) >= 0


def _precision(hits: np.ndarray, total: int) -> float:
    """The mean over COCO's recall levels of the best precision from there on."""
    return float(np.append(best_precisions(hits), 0)[np.searchsorted(hits.cumsum() / total, _RECALLS)].mean())


def best_precisions(hits: np.ndarray) -> np.ndarray:
    """At each rank, the best precision there or further down."""
    return np.maximum.accumulate((hits.cumsum() / np.arange(1, len(hits) + 1))[::-1])[::-1]
