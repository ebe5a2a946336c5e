"""How far counts are from the truth."""

from math import nan

import numpy as np


def count_errors(predicted: np.ndarray, true: np.ndarray) -> dict[str, float]:
    """MRD in percent, 1-FVU, and MAE and bias in parts. A figure that the data cannot give is NaN.

    An object with no parts has no relative error: it stays out of MRD, and enters the other three.
    """
    errors, has_parts = predicted - true, true > 0
    spread = np.var(true) if len(true) else 0
    return {
        "MRD": 100 * _mean(np.abs(errors[has_parts]) / true[has_parts]),
        "1-FVU": float(1 - _mean(errors**2) / spread) if spread else nan,
        "MAE": _mean(np.abs(errors)),
        "bias": _mean(errors),
        "objects": len(true),
        "zero_part_objects": int((~has_parts).sum()),
    }


def _mean(values: np.ndarray) -> float:
    return float(values.mean()) if len(values) else nan
