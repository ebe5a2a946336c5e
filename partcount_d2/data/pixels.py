"""What both mappers do with pixels: keep decoded photos, and hand an image to the model."""

from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from ..labels.model import Photo
from ..photos import read_labelled_photo, rescale


class PhotoCache:
    """Keeps the first photos until it is full. Photos come in random order, so replacing them would gain nothing."""

    def __init__(self, megabytes: float, scale: float = 1.0) -> None:
        self._kept: dict[Path, np.ndarray] = {}
        self._free_bytes, self._scale = megabytes * 1e6, scale

    def __contains__(self, photo: Photo) -> bool:
        return photo.path in self._kept

    def read(self, photo: Photo) -> np.ndarray:
        if (pixels := self._kept.get(photo.path)) is None:
            pixels = rescale(read_labelled_photo(photo), self._scale)
            if pixels.nbytes <= self._free_bytes:
                self._kept[photo.path] = pixels
                self._free_bytes -= pixels.nbytes
        return pixels


def model_image(pixels: np.ndarray, image_format: str) -> Tensor:
    """(3, H, W), from an RGB array."""
    pixels = pixels[..., ::-1] if image_format == "BGR" else pixels
    return torch.from_numpy(np.require(pixels, requirements=["C", "W"])).permute(2, 0, 1)
