"""The size of a part, which dots do not state."""

import numpy as np


def distances(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """(N, M) between dots (N, 2) and (M, 2). np.hypot is several times slower, and SciPy is slow to import."""
    return np.sqrt((first[:, None, 0] - second[:, 0]) ** 2 + (first[:, None, 1] - second[:, 1]) ** 2)


def dot_spacing(dots: np.ndarray) -> float:
    """The median distance from a dot to its nearest neighbour. Needs two dots or more."""
    return float(np.median(np.partition(distances(dots, dots), 1)[:, 1]))
