"""Class-agnostic mask figures, by pycocotools: the average recall of proposals, and the F1 of objects."""

import io
from collections.abc import Sequence
from contextlib import redirect_stdout
from dataclasses import dataclass
from math import inf, nan
from typing import Any

import numpy as np
from pycocotools import mask as rle
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

from ..labels.masks import as_rle
from ..labels.model import Object, Photo
from .matching import match_greedily
from .summary import Figures, Outcome, Pair, _percent

SIZES = ("XS", "S", "M")  # very small, small and medium


@dataclass
class MaskOutcome(Outcome):
    """`candidates` are the ranked proposals. Objects match by their masks."""

    def matches(self, iou: float = 0.5) -> list[Pair]:
        found, true = sorted(self.objects, key=lambda obj: -obj.score), self.truth.objects
        if not (found and true):
            return []
        overlaps = rle.iou(_masks(found, self.truth), _masks(true, self.truth), [0] * len(true))
        return [(obj, true[i]) for obj, i in zip(found, match_greedily(overlaps, iou), strict=True) if i >= 0]


def summarise_masks(outcomes: Sequence[Outcome], size_limits: tuple[float, float]) -> Figures:
    """In percent, but for the number of true objects and the mean error of the count per photo."""
    right = [len(outcome.matches()) for outcome in outcomes]
    true = sum(len(outcome.truth.objects) for outcome in outcomes)
    # Where objects lack a mask, an unmatched one may well be right.
    judged = [(n, o) for n, o in zip(right, outcomes, strict=True) if o.truth.exhaustive]
    precision = _percent(sum(n for n, _ in judged), sum(len(o.objects) for _, o in judged))
    f1 = _percent(2 * sum(n for n, _ in judged), sum(len(o.objects) + len(o.truth.objects) for _, o in judged))
    errors = [abs(len(o.objects) - len(o.truth.objects)) for _, o in judged]
    return {
        "proposals": average_recall([o.truth for o in outcomes], [o.candidates for o in outcomes], size_limits),
        "masks": {
            "F1": f1,
            "precision": precision,
            "recall": _percent(sum(right), true),
            "count_MAE": float(np.mean(errors)) if errors else nan,
            "objects": true,
        },
    }


def average_recall(
    truth: list[Photo], proposals: list[list[Object]], size_limits: tuple[float, float]
) -> dict[str, float]:
    """Over mask IoU 0.5 to 0.95. `size_limits` are the two areas, in pixels, that part the three sizes."""
    labelled, found = _coco(truth, [photo.objects for photo in truth]), _coco(truth, proposals)
    # pycocotools' ranges include both ends, and areas are whole numbers.
    low, high = np.floor(size_limits) + 0.5
    with redirect_stdout(io.StringIO()):
        scorer = COCOeval(labelled, found, "segm")
        scorer.params.maxDets = [10, 100]
        scorer.params.areaRng = [[0, inf], [0, low], [low, high], [high, inf]]
        scorer.evaluate()
        scorer.accumulate()
    recall = scorer.eval["recall"].mean(0)[0]  # size range, number of proposals; -1 without true objects
    figures = {"AR@10": recall[0, 0], "AR@100": recall[0, 1]}
    figures |= {f"AR@100_{size}": value for size, value in zip(SIZES, recall[1:, 1], strict=True)}
    return {name: 100 * float(value) if value >= 0 else nan for name, value in figures.items()}


def size_thirds(photos: list[Photo]) -> tuple[float, float]:
    """The mask areas that part the objects into three groups of about equal number."""
    areas = [rle.area(mask) for photo in photos for mask in _masks(photo.objects, photo)]
    low, high = np.quantile(areas, [1 / 3, 2 / 3]).tolist()
    return low, high


def _masks(objects: list[Object], photo: Photo) -> list[dict[str, Any]]:
    return [as_rle(obj.outline or [], photo.width, photo.height) for obj in objects]


def _coco(photos: list[Photo], objects: list[list[Object]]) -> COCO:
    annotations = [
        {"image_id": number, "segmentation": mask, "area": float(rle.area(mask)), "score": obj.score}
        for number, photo in enumerate(photos)
        for obj, mask in zip(objects[number], _masks(objects[number], photo), strict=True)
    ]
    coco = COCO()
    coco.dataset = {
        "images": [{"id": number, "width": p.width, "height": p.height} for number, p in enumerate(photos)],
        "categories": [{"id": 0}],
        "annotations": [{"id": n, "category_id": 0, "iscrowd": 0, **one} for n, one in enumerate(annotations, 1)],
    }
    with redirect_stdout(io.StringIO()):
        coco.createIndex()
    return coco
