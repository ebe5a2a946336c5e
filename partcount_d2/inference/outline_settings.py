"""How a mask model's proposals are tiled, cut and merged. The config and model.json both give these."""

from typing import Self

import numpy as np
from pydantic import BaseModel, Field, FiniteFloat, PositiveInt, model_validator

from .tiling import grid


class OutlineSettings(BaseModel):
    tile: tuple[PositiveInt, PositiveInt] | None  # width, height; None is the whole photo
    tile_stride: tuple[PositiveInt, PositiveInt] | None
    enlarge: FiniteFloat = Field(gt=0, le=8)
    mask_threshold: float = Field(gt=0, lt=1)
    proposal_nms: float = Field(ge=0, le=1)
    object_nms: float = Field(ge=0, le=1)
    size_limits: tuple[FiniteFloat, FiniteFloat]

    @model_validator(mode="after")
    def _tiles_cover(self) -> Self:
        if self.tile and not (self.tile_stride and all(np.less_equal(self.tile_stride, self.tile))):
            raise ValueError(f"tiles of {self.tile} need a stride of at most that size")
        return self

    def tiles(self, size: tuple[int, int]) -> np.ndarray:
        """(N, 4) windows in a photo of that width and height."""
        return grid(size, self.tile, self.tile_stride) if self.tile and self.tile_stride else grid(size, size, size)
