"""Counts one photo with a model folder."""

from dataclasses import replace
from functools import cache
from hashlib import sha256
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from PIL import Image

from ..errors import InputError
from ..labels.model import Object
from ..photos import from_array, from_pillow, read_photo
from .intervals import bounds
from .model_folder import DEFAULT_MODEL, GRAPHS, OutlinerInfo, find_model, read_info, verified_checksums
from .onnx_networks import OnnxNetworks, OnnxProposer
from .pipeline import count_parts, find_objects

if TYPE_CHECKING:
    from .outlining import Candidates

MIN_TILE = 64


class Predictor:
    """`Predictor()("vine.jpg")` gives the photo's objects, each with its box, score, count and dots.

    A model that outlines, such as "apples", gives each an `outline` (a COCO run-length mask) and no count.
    """

    def __init__(
        self,
        model: str | PathLike[str] = DEFAULT_MODEL,
        min_score: float | None = None,
        device: str = "cpu",
        threads: int = 0,
        tile: int | None = None,
    ) -> None:
        """
        Args:
            model: a shipped model's name, or a model folder.
            min_score: the weakest detection to count; by default the model's own threshold.
            device: "cpu" runs on ONNX Runtime. "cuda" or "cuda:1" runs the PyTorch modules.
            threads: ONNX Runtime's threads for each photo; 0 is one per core.
            tile: the side, in the photo's pixels, of the tiles that objects are found in; by default the model's own.
        """
        if min_score is not None and not 0 < min_score <= 1:
            raise InputError(f"--min-score must be above 0 and at most 1, such as 0.1, not {min_score:g}")
        if tile is not None and tile < MIN_TILE:
            raise InputError(f"--tile is the side of a tile in the photo's pixels, at least {MIN_TILE}, not {tile}")
        folder = find_model(model)
        self.info = read_info(folder)
        self.info.tile_size = tile or self.info.tile_size
        self._checksums = verified_checksums(folder, self.info, GRAPHS)
        self.min_score = self.info.score_threshold if min_score is None else min_score
        self.networks: Any  # `pipeline.Networks`, or `outlining.MaskNetwork` if it `outlines`
        if device != "cpu":
            from ..engine.loading import load_model  # the one case that needs PyTorch

            self.networks = load_model(folder, device)
        elif isinstance(self.info, OutlinerInfo):
            self.networks = OnnxProposer(folder, self.info, threads)
        else:
            self.networks = OnnxNetworks(folder, self.info, threads)
        if not self.outlines:
            self.networks.tile_size = self.info.tile_size
        elif self.info.tile_size:
            self.networks.settings = self.networks.settings.with_tile(self.info.tile_size)

    @property
    def outlines(self) -> bool:
        """Whether the model outlines objects, instead of counting their parts."""
        return isinstance(self.info, OutlinerInfo)

    @property
    def identity(self) -> str:
        """Stands for all that the results depend on: the model, the settings and the code that counts and draws."""
        return sha256(ascii((self.info, self._checksums, self.min_score, _code_checksum())).encode()).hexdigest()

    def __call__(
        self, photo: str | PathLike[str] | Image.Image | np.ndarray, channel_order: str | None = None
    ) -> list[Object]:
        """The objects in a photo, from left to right. An array needs its `channel_order`: "RGB" or "BGR"."""
        if isinstance(photo, np.ndarray):
            pixels = from_array(photo, channel_order)
        elif isinstance(photo, Image.Image):
            pixels = from_pillow(photo)
        elif isinstance(photo, str | PathLike):
            pixels = read_photo(photo)
        else:
            raise InputError(f"A photo is a path, a Pillow image or an array, not {type(photo).__name__}")
        found = self.find(pixels, self.min_score)
        return sorted(found if self.outlines else self.count(pixels, found), key=lambda obj: obj.box)

    def find(self, pixels: np.ndarray, min_score: float) -> list[Object]:
        """The detector alone, on an RGB array."""
        if self.outlines:
            return self.candidates(pixels, min_score).objects(min_score)
        return find_objects(self.networks, self._in_model_order(pixels), min_score)

    def candidates(self, pixels: np.ndarray, min_score: float) -> "Candidates":
        """All the masks that a model that `outlines` sees in an RGB array."""
        from .outlining import Candidates  # a counter starts without its imports

        return Candidates(self.networks, self._in_model_order(pixels), min_score)

    def count(self, pixels: np.ndarray, objects: list[Object], keep_all: bool = False) -> list[Object]:
        """The counter alone, on an RGB array."""
        if self.outlines:
            raise InputError("This model outlines objects, and counts no parts in boxes")
        counted = count_parts(self.networks, self._in_model_order(pixels), objects, keep_all, self.info.score_threshold)
        return [replace(obj, interval=bounds(obj, self.info.interval)) for obj in counted]

    def _in_model_order(self, pixels: np.ndarray) -> np.ndarray:
        return pixels if self.info.channel_order == "RGB" else np.ascontiguousarray(pixels[..., ::-1])


@cache
def _code_checksum() -> str:
    """An install from git changes the code, but not the version."""
    package = Path(__file__).parents[1]
    patterns = ("photos", "own_files", "labels/model", "labels/masks", "labels/outlines", "inference/*", "report/*")
    files = [file for pattern in patterns for file in sorted(package.glob(f"{pattern}.py"))]
    return sha256(b"".join(file.read_bytes().replace(b"\r", b"") for file in files)).hexdigest()
