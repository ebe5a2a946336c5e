from math import isnan

import numpy as np
import pytest

from partcount_d2.labels.masks import LocalMask
from partcount_d2.labels.model import Object, Photo
from partcount_d2.metrics.mask_recall import MaskOutcome, average_recall, size_thirds, summarise_masks


def block(left, width, height=10, score=1.0):
    return LocalMask(np.ones((height, width), bool), left, 0).to_object(2000, 20, score)


def photo(objects, **options):
    return Photo("", 2000, 20, objects, **options)


def test_recall_is_averaged_over_the_ten_overlaps_for_each_size():
    truth = photo([block(0, 10), block(100, 20), block(200, 50)])
    # Overlaps of 1, 0 and 0.72, which passes five of the ten thresholds.
    figures = average_recall([truth], [[block(0, 10), block(200, 36)]], (100, 200))
    assert figures == pytest.approx({"AR@10": 50, "AR@100": 50, "AR@100_XS": 100, "AR@100_S": 0, "AR@100_M": 50})


def test_only_the_best_10_and_100_proposals_count_but_all_objects_do():
    objects = [block(10 * n, 8, score=1 - n / 200) for n in range(200)]
    figures = summarise_masks([MaskOutcome(photo(objects), objects[::-1], objects)], (100, 200))
    assert [figures["proposals"][key] for key in ("AR@10", "AR@100")] == pytest.approx([5, 50])
    assert isnan(figures["proposals"]["AR@100_M"])
    assert figures["masks"]["F1"] == 100


def test_f1_goes_by_masks_and_not_by_boxes():
    corner = Object((100, 0, 110, 10), outline=[[100, 0, 110, 0, 110, 1, 101, 1, 101, 10, 100, 10]])
    outcomes = [
        MaskOutcome(photo([block(0, 10), block(100, 10)]), [], [block(0, 9), block(0, 10), corner]),
        MaskOutcome(photo([], exhaustive=False), [], [block(0, 10)]),
    ]
    assert summarise_masks(outcomes, (100, 200))["masks"] == pytest.approx(
        {"F1": 40, "precision": 100 / 3, "recall": 50, "count_MAE": 1, "objects": 2}
    )


def test_photos_without_objects_give_no_figures():
    figures = summarise_masks([MaskOutcome(photo([]), [], [])], (100, 200))
    assert all(map(isnan, [*figures["proposals"].values(), figures["masks"]["F1"]]))


def test_size_thirds():
    assert size_thirds([photo([block(0, width) for width in (1, 2, 3, 4)])]) == pytest.approx((20, 30))
