"""Scores a trained variant on test. Thresholds and linear fits come from val."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from partcount_d2.data.catalog import dataset_labels
from partcount_d2.engine.threshold import LOWEST_THRESHOLD, choose_threshold
from partcount_d2.inference.pipeline import count_parts, find_objects
from partcount_d2.labels.model import Object, Photo
from partcount_d2.metrics.summary import Outcome, summarise
from partcount_d2.modeling import PartCounter
from partcount_d2.photos import read_photo

_LOWEST_SCORE = 0.1


def score_counts(model: PartCounter) -> dict[str, Any]:
    """By the paper's protocol, in which an object that is not countable is a false detection."""
    threshold = _threshold(list(_detections(model, dataset_labels("wgisd_paper_val").photos)), 0)
    outcomes = [_counted(model, o, threshold) for o in _detections(model, dataset_labels("wgisd_paper_test").photos)]
    on_true_boxes = [zip(o.on_true_boxes or [], o.truth.objects, strict=True) for o in outcomes]
    return {
        "threshold": threshold,
        "figures": summarise(outcomes),
        "on_true_boxes": [(found.count, true.count) for photo in on_true_boxes for found, true in photo],
    }


def score_photo_means(model: PartCounter) -> dict[str, Any]:
    """Each dotted photo is a field, as in section 3.3.1. A model with two classes detects the parts as objects."""
    global_counts = model.detector.num_classes == 2
    boxed = dataset_labels("wgisd_global_val").photos
    val_detections = list(_detections(model, boxed))
    thresholds = [_threshold(val_detections, category) for category in range(model.detector.num_classes)]

    def estimates_and_truth(split: str) -> np.ndarray:
        rows = []
        for outcome in _detections(
            model, [p for p in dataset_labels(f"wgisd_clusters_{split}").photos if p.total_parts]
        ):
            found = [obj for obj in outcome.candidates if obj.score >= thresholds[obj.category]]
            objects = sum(obj.category == 0 for obj in found)
            parts = len(found) - objects if global_counts else _total(_counted(model, outcome, thresholds[0]).objects)
            true_counts = [obj.count for obj in outcome.truth.objects if obj.count is not None]
            rows.append((parts / max(1, objects), np.mean(true_counts)))
        return np.array(rows).T

    val, (estimates, truth) = estimates_and_truth("val"), estimates_and_truth("test")
    slope, offset = np.linalg.lstsq(np.vander(val[0], 2), val[1], rcond=None)[0]
    return {
        "raw": estimates.tolist(),
        "fitted": (slope * estimates + offset).tolist(),
        "guessed": [val[1].mean()] * len(truth),
        "truth": truth.tolist(),
    }


def _detections(model: PartCounter, photos: list[Photo]) -> Iterator[Outcome]:
    for photo in photos:
        yield Outcome(photo, find_objects(model, read_photo(photo.path), _LOWEST_SCORE), [])


def _counted(model: PartCounter, outcome: Outcome, threshold: float) -> Outcome:
    pixels = read_photo(outcome.truth.path)
    return replace(
        outcome,
        objects=count_parts(model, pixels, [obj for obj in outcome.candidates if obj.score >= threshold]),
        on_true_boxes=count_parts(model, pixels, outcome.truth.objects, keep_all=True),
    )


def _threshold(outcomes: list[Outcome], category: int) -> float:
    def only(objects: list[Object]) -> list[Object]:
        return [obj for obj in objects if obj.category == category]

    one_class = [Outcome(replace(o.truth, objects=only(o.truth.objects)), [], only(o.candidates)) for o in outcomes]
    return choose_threshold(one_class, LOWEST_THRESHOLD)


def _total(objects: list[Object]) -> int:
    return sum(obj.count or 0 for obj in objects)
