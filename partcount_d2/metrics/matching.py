"""Greedy one-to-one matching of predictions, best first, to the truth."""

import numpy as np


def box_iou(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """(N, M) overlaps of boxes given as x1, y1, x2, y2."""
    sides = np.minimum(first[:, None, 2:], second[:, 2:]) - np.maximum(first[:, None, :2], second[:, :2])
    shared = sides.clip(0).prod(2)
    areas = [(boxes[:, 2:] - boxes[:, :2]).prod(1) for boxes in (first, second)]
    return shared / np.maximum(areas[0][:, None] + areas[1] - shared, 1e-9)


def match_greedily(affinity: np.ndarray, at_least: float) -> np.ndarray:
    """Each row in turn takes the free column of highest affinity. Returns its index, or -1."""
    matches = np.full(len(affinity), -1)
    free = np.where(affinity >= at_least, affinity, -np.inf)
    for row in np.flatnonzero(np.isfinite(free).any(1)):
        column = free[row].argmax()
        if np.isfinite(free[row, column]):
            matches[row] = column
            free[:, column] = -np.inf
    return matches


def match_boxes(
    boxes: np.ndarray, classes: np.ndarray, true_boxes: np.ndarray, true_classes: np.ndarray, iou: float = 0.5
) -> np.ndarray:
    """For each box, best first, the index of the true box of its class that it finds, or -1."""
    return match_greedily(box_iou(boxes, true_boxes) * (classes[:, None] == true_classes), iou)
