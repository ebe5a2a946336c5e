"""What lies behind the plants, and the light that falls on them."""

import cv2
import numpy as np
from numpy.random import Generator


def blurred_field(rng: Generator, size: tuple[int, int], leaf_colour: np.ndarray) -> np.ndarray:
    """Foliage above soil, out of focus. `size` is width and height."""
    foliage, soil = leaf_colour * 0.8, np.array([185, 155, 115]) * rng.uniform(0.7, 1.1)
    ground = ((np.linspace(0, 1, 40) - rng.uniform(0.5, 0.8)) * 6).clip(0, 1)[:, None, None]
    patches = (foliage * (1 - ground) + soil * ground) * rng.uniform(0.8, 1.2, (40, 60, 1))
    return cv2.resize(patches.clip(0, 255).astype(np.uint8), size, interpolation=cv2.INTER_CUBIC)


def dappled(rng: Generator, pixels: np.ndarray) -> np.ndarray:
    """Patches of sun and shade, and a fine mottle, across objects and background alike."""
    height, width = pixels.shape[:2]

    def noise(cells: int) -> np.ndarray:
        coarse = rng.standard_normal((1 + cells * height // width, cells), np.float32)
        return cv2.resize(coarse, (width, height), interpolation=cv2.INTER_CUBIC)

    light = rng.uniform(0.8, 1.1) * (1 + rng.uniform(0.05, 0.25) * np.tanh(3 * noise(12)) + 0.05 * noise(width // 5))
    return (pixels * light[..., None]).clip(0, 255).astype(np.uint8)
