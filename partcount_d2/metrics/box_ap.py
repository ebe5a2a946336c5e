"""Box AP by pycocotools, without its cap of 100 detections a photo."""

import io
from contextlib import redirect_stdout
from math import nan
from typing import Any

from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

from ..labels.model import Object, Photo


def box_ap(truth: list[Photo], detections: list[list[Object]]) -> dict[str, float]:
    """AP over IoU 0.5 to 0.95, and AP50, in percent."""
    categories = sorted({obj.category for photo in truth for obj in photo.objects})
    if not categories:
        return {"AP": nan, "AP50": nan}
    labelled = [_annotation(number, obj) for number, photo in enumerate(truth) for obj in photo.objects]
    # To COCO, detections in a crowd region are neither right nor wrong.
    labelled += [
        _annotation(number, Object((0, 0, photo.width, photo.height), category)) | {"iscrowd": 1}
        for number, photo in enumerate(truth)
        if not photo.exhaustive
        for category in categories
    ]
    found = [_annotation(number, obj) for number, objects in enumerate(detections) for obj in objects]
    with redirect_stdout(io.StringIO()):
        scorer = COCOeval(_coco(labelled, len(truth), categories), _coco(found, len(truth), categories), "bbox")
        scorer.params.maxDets = [max(1, *map(len, detections))]
        scorer.params.areaRng, scorer.params.areaRngLbl = [[0, float("inf")]], ["all"]
        scorer.evaluate()
        scorer.accumulate()
    precision = scorer.eval["precision"]  # IoU thresholds first
    return {"AP": 100 * float(precision.mean()), "AP50": 100 * float(precision[0].mean())}


def _annotation(photo: int, obj: Object) -> dict[str, Any]:
    x1, y1, x2, y2 = obj.box
    box = {"bbox": [x1, y1, x2 - x1, y2 - y1], "area": (x2 - x1) * (y2 - y1), "iscrowd": 0}
    return {"image_id": photo, "category_id": obj.category, "score": obj.score, **box}


def _coco(annotations: list[dict[str, Any]], photos: int, categories: list[int]) -> COCO:
    coco = COCO()
    coco.dataset = {
        "images": [{"id": number} for number in range(photos)],
        "categories": [{"id": category} for category in categories],
        "annotations": [{"id": number, **annotation} for number, annotation in enumerate(annotations, 1)],
    }
    coco.createIndex()
    return coco
