"""Intervals around counts, by split conformal prediction."""

import math

from ..labels.model import Object
from .model_folder import Interval

_COVERAGE = 0.9


def spread(obj: Object) -> float:
    """How large an error to expect, up to the factor that calibration finds."""
    return math.sqrt(1 + ((obj.count or 0) if obj.variance is None else obj.variance))


def calibrate(pairs: list[tuple[Object, Object]]) -> Interval | None:
    """From (predicted, true) objects that the model did not train on. None if they are too few."""
    errors = sorted(
        abs(found.count - true.count) / spread(found)
        for found, true in pairs
        if found.count is not None and true.count is not None
    )
    rank = math.ceil(_COVERAGE * (len(errors) + 1))
    if rank > len(errors):
        return None
    return Interval(coverage=_COVERAGE, factor=errors[rank - 1], calibrated_on=len(errors))


def bounds(obj: Object, interval: Interval | None) -> tuple[int, int] | None:
    if interval is None or obj.count is None:
        return None
    reach = math.floor(interval.factor * spread(obj) + 1e-9)
    return max(0, obj.count - reach), obj.count + reach
