from pathlib import Path

import numpy as np
import pytest
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

from partcount_d2.labels.model import Object, Photo
from partcount_d2.metrics import matching
from partcount_d2.metrics.box_ap import box_ap


def as_coco(photos, crowded=()):
    rows = [(image, obj, 0) for image, objects in enumerate(photos) for obj in objects]
    rows += [(image, Object((-99, -99, 999, 999), category), 1) for image in crowded for category in (0, 1)]
    coco = COCO()
    coco.dataset = {
        "images": [{"id": image} for image in range(len(photos))],
        "categories": [{"id": 0}, {"id": 1}],
        "annotations": [
            {"id": number, "image_id": image, "category_id": obj.category, "score": obj.score, "iscrowd": crowd}
            | {"bbox": [*obj.box[:2], *np.subtract(obj.box[2:], obj.box[:2])], "area": 1}
            for number, (image, obj, crowd) in enumerate(rows, 1)
        ],
    }
    coco.createIndex()
    return coco


@pytest.mark.parametrize("seed", range(10))
def test_it_agrees_with_pycocotools(seed, monkeypatch):
    monkeypatch.setattr(matching, "_ROWS_AT_ONCE", 7)
    random = np.random.default_rng(seed)

    def near(corners):
        boxes = np.hstack([corners, corners + 40]) + random.normal(0, 2, (len(corners), 4))
        return [Object(tuple(box), int(random.random() < 0.2), score=round(random.random(), 1)) for box in boxes]

    corners = [random.uniform(0, 80, (number, 2)) for number in (20, 0, 15, 10, 3)]
    true, found = list(map(near, corners)), [near(c.repeat(2, axis=0)) for c in corners]
    found[1], found[4] = found[4], []
    scorer = COCOeval(as_coco(true, crowded=[3]), as_coco(found), "bbox")
    scorer.evaluate()
    scorer.accumulate()
    scorer.summarize()
    photos = [Photo(Path(), 200, 200, objects, exhaustive=index != 3) for index, objects in enumerate(true)]
    assert list(box_ap(photos, found).values()) == pytest.approx(100 * scorer.stats[:2])
