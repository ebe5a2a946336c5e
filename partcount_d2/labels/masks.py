"""Masks that stay local to their boxes, so that their memory does not grow with the photo."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
from pycocotools import mask as rle

from ..errors import InputError
from .model import Labels, Object, Outline
from .outlines import mask_patch, mask_shape


@dataclass
class LocalMask:
    pixels: np.ndarray  # (height, width) booleans
    left: int
    top: int

    @classmethod
    def of(cls, outline: Outline, width: int, height: int) -> Self:
        return cls(*mask_patch(as_rle(outline, width, height)))

    @cached_property
    def area(self) -> int:
        return int(np.count_nonzero(self.pixels))

    def shared(self, other: Self) -> int:
        """The pixels that both masks hold."""
        x, y = other.left - self.left, other.top - self.top
        mine, theirs = self.pixels[max(y, 0) :, max(x, 0) :], other.pixels[max(-y, 0) :, max(-x, 0) :]
        height, width = map(min, mine.shape, theirs.shape)
        return int(np.count_nonzero(mine[:height, :width] & theirs[:height, :width]))

    def to_object(self, width: int, height: int, score: float = 1.0) -> Object:
        """In a photo of that size. An empty mask gives an object without an outline."""
        shape = mask_shape("", self.pixels, self.left, self.top, width, height)
        return Object(shape.box or (0, 0, 0, 0), score=score, outline=shape.outline)


def as_rle(outline: Outline, width: int, height: int) -> dict[str, Any]:
    return outline if isinstance(outline, dict) else rle.merge(rle.frPyObjects(outline, height, width))


def require_masks(labels: Labels, source: str | Path) -> None:
    """`source` names the labels in the message."""
    if bare := [photo.path for photo in labels.photos for obj in photo.objects if not obj.outline]:
        raise InputError(
            f"{source}: {len(bare)} objects have a box but no mask, the first in {bare[0]}. "
            "A model that outlines is trained and scored on masks or polygons."
        )
