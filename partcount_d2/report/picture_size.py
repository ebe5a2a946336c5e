"""How large to draw a photo."""

from math import sqrt

import numpy as np

from ..inference.tiling import detector_scale
from ..labels.model import Object, boxes_of

_OBJECT_SHARE = 0.04  # of the long side: smaller objects' dots would run together
_MAX_PIXELS, _MAX_SIDE = 25_000_000, 30_000  # what browsers and photo viewers show with ease


def picture_scale(pixels: np.ndarray, long_side: int, objects: list[Object]) -> float:
    """An ordinary photo becomes `long_side` long. A panorama, or a wide scene of small objects, keeps more detail."""
    height, width = pixels.shape[:2]
    scale = detector_scale((width, height), long_side)
    if objects:
        boxes = boxes_of(objects)
        typical = float(np.median((boxes[:, 2:] - boxes[:, :2]).max(1, initial=1)))
        scale = max(scale, min(1, _OBJECT_SHARE * long_side / typical))
    return min(scale, sqrt(_MAX_PIXELS / (width * height)), _MAX_SIDE / max(width, height))
