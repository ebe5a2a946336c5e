"""How a mask model's proposals are tiled, cut and merged. The config and model.json both give these."""

from dataclasses import dataclass, replace
from typing import Annotated, Self

import numpy as np
from msgspec import Meta

from ..errors import InputError
from .tiling import grid

_Share = Annotated[float, Meta(ge=0, le=1)]
_Size = tuple[Annotated[int, Meta(gt=0)], Annotated[int, Meta(gt=0)]]


@dataclass(frozen=True)
class OutlineSettings:
    tile: _Size | None  # width, height; None is the whole photo
    tile_stride: _Size | None
    enlarge: Annotated[float, Meta(gt=0, le=8)]
    mask_threshold: Annotated[float, Meta(gt=0, lt=1)]
    proposal_nms: _Share
    object_nms: _Share
    size_limits: tuple[float, float]

    def __post_init__(self) -> None:
        if self.tile and not (self.tile_stride and all(np.less_equal(self.tile_stride, self.tile))):
            raise ValueError(f"tiles of {self.tile} need a stride of at most that size")

    def tiles(self, size: tuple[int, int]) -> np.ndarray:
        """(N, 4) windows in a photo of that width and height."""
        return grid(size, self.tile, self.tile_stride) if self.tile and self.tile_stride else grid(size, size, size)

    def with_tile(self, side: int) -> Self:
        """Tiles that are `side` long in the photo, and as large as before to the network."""
        if not (self.tile and self.tile_stride):
            raise InputError("This model takes photos whole: leave out --tile")
        factor = side / max(self.tile)
        tile, stride = (
            (max(1, round(x * factor)), max(1, round(y * factor))) for x, y in (self.tile, self.tile_stride)
        )
        return replace(self, tile=tile, tile_stride=stride, enlarge=self.enlarge / factor)
