"""The size of a part, which dots do not state."""

import numpy as np


def dot_spacing(dots: np.ndarray) -> float:
    """The median distance from a dot to its nearest neighbour. Needs two dots or more."""
    distances = np.hypot(dots[:, None, 0] - dots[:, 0], dots[:, None, 1] - dots[:, 1])
    return float(np.median(np.partition(distances, 1)[:, 1]))
