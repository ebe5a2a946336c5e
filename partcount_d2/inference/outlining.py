"""From a photo to ranked masks. The PyTorch model and its ONNX export both run through here."""

from collections.abc import Callable
from functools import cache
from typing import Protocol

import cv2
import numpy as np

from ..labels.masks import LocalMask
from ..labels.model import Object
from ..photos import rescale
from .outline_settings import OutlineSettings
from .tiling import cut_sides, merge

PROPOSALS = 100  # as many as AR@100 scores
_SEAM_MARGIN = 5.0  # in the network's pixels: the mask of a cut object can stop short of the seam


class MaskNetwork(Protocol):
    settings: OutlineSettings

    def propose(self, photo: np.ndarray, min_score: float) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """In a (H, W, 3) uint8 photo: windows (N, 4), their scores (N,), and the uint8 masks (N, M, M) in them."""


class Candidates:
    """What a network sees in all tiles of a photo. A mask is scaled to the photo only when it is needed."""

    def __init__(self, network: MaskNetwork, photo: np.ndarray, min_score: float) -> None:
        self._settings, self._size = network.settings, (photo.shape[1], photo.shape[0])
        found = [self._in_tile(network, photo, tile, min_score) for tile in self._settings.tiles(self._size)]
        self._windows, self._scores, self._soft_masks, self._boxes = map(np.concatenate, zip(*found, strict=True))

    def proposals(self) -> list[Object]:
        """The best 100, best first. Several may be guesses at one object."""
        return self._merged(_iou, self._settings.proposal_nms, PROPOSALS, 0)

    def objects(self, min_score: float) -> list[Object]:
        """One mask for each object, best first, however many there are."""
        return self._merged(_share_of_smaller, self._settings.object_nms, None, min_score)

    def _in_tile(
        self, network: MaskNetwork, photo: np.ndarray, tile: np.ndarray, min_score: float
    ) -> tuple[np.ndarray, ...]:
        x1, y1, x2, y2 = tile
        pixels = np.ascontiguousarray(rescale(photo[y1:y2, x1:x2], self._settings.enlarge))
        windows, scores, masks = network.propose(pixels, min_score)
        windows = windows * np.tile((tile[2:] - tile[:2]) / pixels.shape[1::-1], 2) + (x1, y1, x1, y1)
        boxes = _bounds(masks >= 255 * self._settings.mask_threshold, windows).clip((x1, y1, x1, y1), (x2, y2, x2, y2))
        # Tiles overlap, so an object that a seam cuts is whole in a neighbour.
        cut = cut_sides(boxes, tile, self._size, _SEAM_MARGIN / self._settings.enlarge).any(1)
        keep = (boxes[:, 2:] > boxes[:, :2]).all(1) & ~cut
        return windows[keep], scores[keep], masks[keep], boxes[keep]

    def _merged(
        self, measure: Callable[[LocalMask, LocalMask], float], threshold: float, limit: int | None, min_score: float
    ) -> list[Object]:
        chosen = np.flatnonzero(self._scores >= min_score)
        mask = cache(lambda index: self._mask(int(chosen[index])))

        def overlap(index: int, others: np.ndarray) -> np.ndarray:
            return np.array([measure(mask(index), mask(other)) for other in others.tolist()])

        kept = merge(self._boxes[chosen], self._scores[chosen], overlap, threshold, limit).tolist()
        return [mask(i).to_object(*self._size, float(self._scores[chosen[i]])) for i in kept if mask(i).area]

    def _mask(self, index: int) -> LocalMask:
        window, soft = self._windows[index], self._soft_masks[index]
        start, stop = np.floor(self._boxes[index, :2]).astype(int), np.ceil(self._boxes[index, 2:]).astype(int)
        scale = len(soft) / (window[2:] - window[:2])
        to_soft = np.column_stack([np.diag(scale), (start + 0.5 - window[:2]) * scale - 0.5])
        pixels = cv2.warpAffine(soft, to_soft, (stop - start).tolist(), flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP)
        return LocalMask(pixels >= 255 * self._settings.mask_threshold, *start.tolist())


def _bounds(masks: np.ndarray, windows: np.ndarray) -> np.ndarray:
    """Boxes that hold the masks at any enlargement: to the centres of the first empty cells. Empty if they are."""
    side = masks.shape[1]
    filled = np.stack([masks.any(1), masks.any(2)], 1)
    cells = np.hstack([filled.argmax(2) - 0.5, side + 0.5 - filled[..., ::-1].argmax(2)])
    cells *= filled.any((1, 2))[:, None]
    return np.tile(windows[:, :2], 2) + cells / side * np.tile(windows[:, 2:] - windows[:, :2], 2)


def _iou(first: LocalMask, second: LocalMask) -> float:
    shared = first.shared(second)
    return shared / max(1, first.area + second.area - shared)


def _share_of_smaller(first: LocalMask, second: LocalMask) -> float:
    return first.shared(second) / max(1, min(first.area, second.area))
