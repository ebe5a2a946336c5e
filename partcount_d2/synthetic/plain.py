"""Pictures of nothing. No field photo is as smooth as a wall or the sky, so a detector must be shown some."""

import cv2
import numpy as np

from ..labels.model import Object


def render_plain(seed: int, size: tuple[int, int] = (512, 384)) -> tuple[np.ndarray, list[Object]]:
    """An even colour, a gradient or soft patches, grey or coloured, with or without grain."""
    rng = np.random.default_rng(seed)
    cells = rng.choice([1, 1, 2, 8])
    colours = rng.uniform(-20, 275, (cells, cells, rng.choice([1, 3]))) * np.ones(3)
    pixels = cv2.resize(colours, size) + rng.normal(0, rng.choice([0, 0, 3, 25]), (*size[::-1], 3))
    return pixels.clip(0, 255).astype(np.uint8), []
