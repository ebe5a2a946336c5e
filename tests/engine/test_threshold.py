from pathlib import Path

from partcount_d2.engine.threshold import choose_threshold
from partcount_d2.labels.model import Object, Photo
from partcount_d2.metrics.summary import Outcome


def outcome(right, wrong, exhaustive=True):
    found = [Object((20 * n, 0, 20 * n + 9, 9), score=score) for n, score in enumerate(right + wrong)]
    return Outcome(Photo(Path("a.jpg"), 999, 9, found[: len(right)], exhaustive=exhaustive), [], found)


def test_the_threshold_lies_midway_between_right_and_wrong_detections():
    assert choose_threshold([outcome([0.9, 0.7], [0.29, 0.2])], 0.4) == 0.5


def test_photos_with_unboxed_objects_do_not_judge():
    partly_boxed = outcome([0.9], [0.8] * 9, exhaustive=False)
    assert choose_threshold([partly_boxed], 0.4) == 0.4
    assert choose_threshold([partly_boxed, outcome([0.3], [0.23])], 0.4) == 0.27


def test_a_detector_that_finds_nothing_keeps_the_default():
    assert choose_threshold([outcome([], [0.5]), outcome([0.06], [])], 0.4) == 0.4
