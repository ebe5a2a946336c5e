import numpy as np
import pytest

from partcount_d2.inference.intervals import bounds, calibrate
from partcount_d2.labels.model import Object

BOX = (0, 0, 1, 1)


def pairs(number, rng):
    true = rng.integers(20, 90, number)
    found = (true + rng.normal(0, 0.15 * true)).round().astype(int)
    return [(Object(BOX, count=f), Object(BOX, count=t)) for f, t in zip(found.tolist(), true.tolist(), strict=True)]


def test_intervals_cover_nine_in_ten_new_objects():
    rng = np.random.default_rng(0)
    interval = calibrate(pairs(2000, rng))
    inside = [low <= true.count <= high for found, true in pairs(2000, rng) for low, high in [bounds(found, interval)]]
    assert np.mean(inside) == pytest.approx(0.9, abs=0.02)


def test_eight_objects_are_too_few():
    rng = np.random.default_rng(0)
    assert calibrate(pairs(8, rng)) is None
    assert calibrate(pairs(9, rng)).calibrated_on == 9


def test_a_doubtful_object_gets_a_wider_interval():
    interval = calibrate(pairs(100, np.random.default_rng(0)))
    sure, doubtful = (bounds(Object(BOX, count=40, variance=variance), interval) for variance in (0, 30))
    assert doubtful[0] < sure[0] < sure[1] < doubtful[1]
