"""Each figure against a case worked by hand."""

from math import isnan
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from partcount_d2.labels.model import Object, Photo
from partcount_d2.metrics.counts import count_errors
from partcount_d2.metrics.matching import match_greedily
from partcount_d2.metrics.part_ap import part_ap
from partcount_d2.metrics.summary import Outcome, summarise


def at(place, count=None, width=10, **fields):
    return Object((20 * place, 0, 20 * place + width, 10), count=count, **fields)


def figures(true, found, exhaustive=True, **more):
    return summarise([Outcome(Photo(Path("a.jpg"), 4000, 10, true, exhaustive=exhaustive), found, found, **more)])


def test_count_errors():
    # Errors +2, -2, +3. Relative: 0.2, 0.1, 0.1. Squares sum to 17; the truth's to 200.
    errors = count_errors(np.array([12, 18, 33]), np.array([10, 20, 30]))
    assert errors == pytest.approx(
        {"MRD": 40 / 3, "1-FVU": 1 - 17 / 200, "MAE": 7 / 3, "bias": 1, "objects": 3, "zero_part_objects": 0}
    )


def test_objects_without_parts_stay_out_of_mrd_only():
    errors = count_errors(np.array([3, 11]), np.array([0, 10]))
    assert errors == pytest.approx(
        {"MRD": 10, "1-FVU": 1 - 10 / 50, "MAE": 2, "bias": 2, "objects": 2, "zero_part_objects": 1}
    )


def test_detection_and_counts_of_matched_objects():
    true = [at(0, 10), at(1, 20), at(2), at(3, 40)]
    found = [at(0, 11, score=0.9), at(9, 5, score=0.8), at(1, 14, score=0.7), at(2, 7, score=0.6), at(0, 9, score=0.5)]
    result = figures(true, found, on_true_boxes=[at(0, 10), at(1, 22), at(2, 1), at(3, 32)])
    # Hit, miss, hit, hit, duplicate: precision is 1 at 26 of the 101 recall points, and 3/4 at 50 more.
    ap = 100 * (26 + 50 * 0.75) / 101
    assert result["bbox"] == pytest.approx({"AP": ap, "AP50": ap, "precision": 60, "recall": 75, "objects": 4})
    assert [result["count"][key] for key in ("MRD", "objects", "recall")] == pytest.approx([20, 2, 200 / 3])
    assert [result["count_on_true_boxes"][key] for key in ("MRD", "objects")] == pytest.approx([10, 3])


def test_mrd_over_ious_is_the_mean_of_three_matchings():
    truth = [Object((100 * i, 0, 100 * i + 10, 10), count=10) for i in range(3)]
    # IoUs of 0.4, 0.6 and 1, with errors of 60%, 30% and 0.
    found = [Object((100 * i, 0, 100 * i + 10, h), count=n) for i, (h, n) in enumerate([(4, 16), (6, 13), (10, 10)])]
    figures = summarise([Outcome(Photo(Path("a.jpg"), 300, 10, truth), found, found)])
    assert figures["count"]["MRD_over_IoUs"] == pytest.approx((30 + 15 + 0) / 3)


def test_ap_averages_over_iou_thresholds():
    box = figures([at(0)], [at(0, 1, width=7.2)])["bbox"]  # IoU 0.72 passes five of the ten
    assert (box["AP"], box["AP50"]) == pytest.approx((50, 100))


def test_150_perfect_boxes_are_perfect():
    objects = [at(place, 1) for place in range(150)]
    assert figures(objects, objects)["bbox"]["AP"] == pytest.approx(100)


def test_unboxed_objects_are_no_false_detections():
    box = figures([at(0)], [at(5, 1, score=0.9), at(0, 1, score=0.5)], exhaustive=False)["bbox"]
    assert box["AP50"] == pytest.approx(100)
    assert isnan(box["precision"])


def test_another_class_is_no_match():
    assert figures([at(0, 5)], [at(0, 5, category=1)])["bbox"]["recall"] == 0


def test_nothing_found_and_nothing_there():
    assert figures([at(0, 5)], [])["bbox"]["AP50"] == 0
    assert isnan(figures([at(0, 5)], [])["count"]["MRD"])
    assert figures([], [at(0, 5)])["bbox"]["precision"] == 0


def test_interval_coverage():
    found = [at(0, 9, interval=(8, 10)), at(1, 9, interval=(6, 12))]
    assert figures([at(0, 10), at(1, 13)], found)["interval"] == {"coverage": 50, "width": 4}


def test_part_ap_at_both_radii():
    # The paper's radius is 20 px here, and the strict one 10.
    true = Object((0, 0, 200, 200), parts=np.array([[50, 50], [70, 50], [90, 50]]))
    dots = np.array([[50, 51], [150, 150], [70, 65], [91, 50]])
    found = Object(true.box, parts=dots, part_scores=np.array([0.9, 0.8, 0.7, 0.6]))
    # Hit, miss, hit, hit: (1 + 3/4 + 3/4) / 3. Strictly, the third misses: (1 + 2/4) / 3.
    assert part_ap([(found, true)]) == pytest.approx({"AP": 250 / 3, "AP_strict": 50})


@given(st.integers(0, 6), st.integers(0, 6), st.integers(0, 999))
def test_matching_is_one_to_one_and_leaves_no_possible_pair(rows, columns, seed):
    affinity = np.random.default_rng(seed).random((rows, columns))
    matches = match_greedily(affinity, 0.5)
    taken = matches[matches >= 0]
    assert len(set(taken)) == len(taken)
    assert (affinity[matches >= 0, taken] >= 0.5).all()
    assert (np.delete(affinity[matches < 0], taken, axis=1) < 0.5).all()
