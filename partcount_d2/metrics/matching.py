"""Greedy one-to-one matching of predictions, best first, to the truth."""

from collections.abc import Iterator

import numpy as np
from pycocotools import mask as rle

_ROWS_AT_ONCE = 500  # bounds the memory for a photo with thousands of objects


def box_iou(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """(N, M) overlaps of boxes given as x1, y1, x2, y2."""
    xywh = (np.hstack([boxes[:, :2], boxes[:, 2:] - boxes[:, :2]]).astype(float) for boxes in (first, second))
    return np.reshape(rle.iou(*xywh, np.zeros(len(second), np.uint8)), (len(first), len(second)))


def match_greedily(affinity: np.ndarray, at_least: float) -> np.ndarray:
    """Each row in turn takes the free column of highest affinity. Returns its index, or -1."""
    return _take_in_turn(_options(affinity, at_least)[0], len(affinity))


def match_boxes(
    boxes: np.ndarray, classes: np.ndarray, true_boxes: np.ndarray, true_classes: np.ndarray, iou: float = 0.5
) -> np.ndarray:
    """For each box, best first, the index of the true box of its class that it finds, or -1."""
    return next(match_boxes_at(boxes, classes, true_boxes, true_classes, np.array([iou])))


def match_boxes_at(
    boxes: np.ndarray, classes: np.ndarray, true_boxes: np.ndarray, true_classes: np.ndarray, ious: np.ndarray
) -> Iterator[np.ndarray]:
    """`match_boxes` at each of several thresholds."""
    options, overlaps = [np.zeros((0, 2), int)], [np.zeros(0)]
    for start in range(0, len(boxes), _ROWS_AT_ONCE):
        rows = slice(start, start + _ROWS_AT_ONCE)
        pairs, values = _options(box_iou(boxes[rows], true_boxes) * (classes[rows, None] == true_classes), ious.min())
        options.append(pairs + np.array([start, 0]))
        overlaps.append(values)
    pairs, values = np.concatenate(options), np.concatenate(overlaps)
    return (_take_in_turn(pairs[values >= iou], len(boxes)) for iou in ious)


def _options(affinity: np.ndarray, at_least: float) -> tuple[np.ndarray, np.ndarray]:
    """Pairs of a row and a column that it may take, row by row and the best first, with their affinities."""
    rows, columns = np.nonzero(affinity >= at_least)
    values = affinity[rows, columns]
    order = np.lexsort((-columns, -values, rows))  # among equals the last, as in COCOeval
    return np.array([rows, columns]).T[order], values[order]


def _take_in_turn(options: np.ndarray, rows: int) -> np.ndarray:
    matches, taken = [-1] * rows, set()
    for row, column in options.tolist():
        if matches[row] < 0 and column not in taken:
            matches[row] = column
            taken.add(column)
    return np.array(matches, int)
