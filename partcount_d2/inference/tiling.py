"""Cuts a photo into overlapping windows, and merges what was found in them. Sizes are (width, height)."""

from collections.abc import Callable, Iterator

import numpy as np

# How much one detection overlaps each of some others, all given by their indices.
Overlap = Callable[[int, np.ndarray], np.ndarray]

# Phones take single frames of up to 21:9.
_PANORAMA_ASPECT = 2.4
_FRAME_ASPECT = 1.5


def detector_scale(size: tuple[int, int], detector_size: int, tile_size: int = 0) -> float:
    """The factor from a photo's pixels to the detector's, in training and in counting.

    The detector sees `tile_size` pixels of the photo as `detector_size`. With a `tile_size` of 0 it sees an
    ordinary photo whole, and a panorama as a row or a column of landscape frames.
    """
    width, height = size
    if not tile_size and max(size) > _PANORAMA_ASPECT * min(size):
        tile_size = max(detector_size, min(width, round(_FRAME_ASPECT * height)))
    return detector_size / min(tile_size or max(size), max(size))


def grid(size: tuple[int, int], tile: tuple[int, int], stride: tuple[int, int]) -> np.ndarray:
    """(N, 4) windows as x1, y1, x2, y2, row by row, all of one size.

    The last of a row or column ends at the photo's edge. Where the photo is smaller than the tile, so is the window.
    """
    if not all(0 < step <= side for step, side in zip(stride, tile, strict=True)):
        raise ValueError(f"A stride of {stride} does not cover a photo with tiles of {tile}")
    width, height = map(min, size, tile)
    lefts = [*range(0, size[0] - width, stride[0]), size[0] - width]
    tops = [*range(0, size[1] - height, stride[1]), size[1] - height]
    return np.array([(x, y, x + width, y + height) for y in tops for x in lefts])


def cut_sides(boxes: np.ndarray, windows: np.ndarray, size: tuple[int, int], margin: float) -> np.ndarray:
    """(N, 4) booleans: the sides of each box that lie within `margin` of its window's edge, inside the photo.

    `windows` is one window, or one for each box. All are in the photo's pixels.
    """
    return ((boxes - windows) * (1, 1, -1, -1) <= margin) & (windows != (0, 0, *size))


def merge(
    boxes: np.ndarray, scores: np.ndarray, overlap: Overlap, threshold: float, limit: int | None = None
) -> np.ndarray:
    """Non-maximum suppression: the indices of the best detections, best first, up to `limit` of them.

    A detection goes if it overlaps a better one that stays by more than `threshold`. `overlap` is asked only
    about detections whose (N, 4) boxes intersect.
    """
    touching = Neighbours(boxes)
    undecided = np.ones(len(boxes), bool)
    kept: list[int] = []
    for index in np.argsort(-scores, kind="stable").tolist():
        if len(kept) == limit:
            break
        if undecided[index]:
            kept.append(index)
            undecided[index] = False
            near = touching.of(index)
            if len(near := near[undecided[near]]):
                undecided[near[np.asarray(overlap(index, near)) > threshold]] = False
    return np.array(kept, dtype=int)


class Neighbours:
    """Finds the boxes that intersect a box without looking at all of them."""

    def __init__(self, boxes: np.ndarray) -> None:
        self._boxes = boxes = np.reshape(boxes, (-1, 4))
        axis = int(np.ptp(boxes[:, :2], axis=0).argmax()) if len(boxes) else 0
        self._order = np.argsort(boxes[:, axis], kind="stable")
        self._sorted = boxes[self._order]
        # Along the longer axis, only a run of the sorted boxes can reach each box.
        reached = np.maximum.accumulate(self._sorted[:, axis + 2])
        self._first = np.searchsorted(reached, boxes[:, axis], "right")
        self._last = np.searchsorted(self._sorted[:, axis], boxes[:, axis + 2], "left")

    def of(self, index: int) -> np.ndarray:
        """The other boxes' indices, in rising order."""
        run, box = slice(self._first[index], self._last[index]), self._boxes[index]
        others = self._sorted[run]
        near = self._order[run][((others[:, :2] < box[2:]) & (others[:, 2:] > box[:2])).all(1)]
        return np.sort(near[near != index])

    def pairs(self) -> Iterator[tuple[int, int]]:
        """Each intersecting pair once."""
        for first in range(len(self._boxes)):
            yield from ((first, second) for second in self.of(first).tolist() if first < second)
