"""Apples and leaves painted onto a real photo, for the colours, sizes and clumps that its own apples lack."""

import cv2
import numpy as np
from numpy.random import Generator

from ..labels.masks import LocalMask
from ..labels.model import Category, Object
from .canvas import Canvas
from .scenery import dappled

APPLES = Category("apple")
# Each variety's ground colour and blush.
_VARIETIES = np.array(
    [
        [[225, 225, 70], [200, 215, 70]],
        [[215, 215, 110], [225, 190, 100]],
        [[165, 200, 80], [185, 205, 105]],
        [[215, 195, 95], [215, 70, 55]],
        [[225, 60, 60], [190, 25, 40]],
        [[215, 85, 105], [150, 35, 65]],
    ]
)
_LEAF_COLOURS = np.array([[60, 105, 45], [105, 140, 45], [70, 110, 85], [150, 170, 160], [160, 165, 70], [35, 60, 35]])
_SKY = np.array([205, 225, 250])


def paint_apples(seed: int, photo: np.ndarray, apples: list[Object]) -> tuple[np.ndarray, list[Object]]:
    """The photo with more apples, and all of them. The painted ones' outlines are of what shows."""
    rng, (height, width) = np.random.default_rng(seed), photo.shape[:2]
    photo = _recoloured(rng, photo)
    canvas, radius, variety = Canvas(photo.copy()), np.exp(rng.uniform(np.log(8), np.log(28))), rng.choice(_VARIETIES)
    sun, leaf_colours = rng.uniform(-0.7, 0.7, 2), rng.choice(_LEAF_COLOURS, 3)

    def leaf(centre: np.ndarray, colour: np.ndarray) -> None:
        _paint_leaf(canvas, rng, centre, radius * rng.uniform(0.7, 1.7), colour)

    # Without painted leaves and gaps of sky, anything smooth would be an apple.
    for centre in rng.uniform(0, (width, height), (round(width * height / (3.5 * radius) ** 2), 2)):
        leaf(centre, _SKY if rng.random() < 0.04 else rng.choice(leaf_colours))
    clumps = rng.uniform(0, (width, height), (round(width * height / (radius * 1400)), 2))
    for owner, centre in enumerate(np.repeat(clumps, rng.choice([1, 1, 2, 3, 5], len(clumps)), axis=0)):
        centre = centre + rng.normal(0, 1.2 * radius, 2)
        _paint_apple(canvas, rng, centre, radius * rng.uniform(0.75, 1.2), variety, sun, owner)
        for _ in range(rng.integers(3)):
            leaf(centre + rng.normal(0, radius, 2), rng.choice(leaf_colours))
    for mask in (LocalMask.of(apple.outline or [], width, height) for apple in apples):
        rows, columns = mask.pixels.shape
        canvas.paint(mask.left, mask.top, photo[mask.top :, mask.left :][:rows, :columns], mask.pixels)
    return dappled(rng, canvas.photo(rng)), [*apples, *canvas.outlines()]


def _recoloured(rng: Generator, photo: np.ndarray) -> np.ndarray:
    """Greens move towards yellow, and in some photos so do reds."""
    red, green, blue = np.moveaxis(photo.astype(np.float32), 2, 0)
    yellower, unripe = rng.uniform(0, 0.7), rng.choice([0, 0, 0.5, 1])
    channels = red + yellower * (green - red).clip(0), green + unripe * (red - green).clip(0), blue
    balanced = np.stack(channels, 2) * (1, 1, rng.uniform(0.45, 1.05)) / 255
    return (255 * balanced.clip(0, 1) ** rng.uniform(0.9, 1.6)).astype(np.uint8)


def _frame(rng: Generator, centre: np.ndarray, radius: float) -> tuple[int, int, np.ndarray, np.ndarray]:
    """A sprite's corner, and its pixels' x and y from the centre, in radii."""
    reach = int(1.2 * radius) + 2
    y, x = ((np.mgrid[-reach:reach, -reach:reach] + rng.random((2, 1, 1))) / radius).astype(np.float32)
    return int(centre[0]) - reach, int(centre[1]) - reach, x, y


def _turned(rng: Generator, x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    angle = rng.uniform(0, 2 * np.pi)
    return x * np.cos(angle) + y * np.sin(angle), y * np.cos(angle) - x * np.sin(angle)


def _noise(rng: Generator, cells: int, like: np.ndarray) -> np.ndarray:
    return cv2.resize(rng.standard_normal((cells, cells), np.float32), like.shape, interpolation=cv2.INTER_CUBIC)


def _paint_leaf(canvas: Canvas, rng: Generator, centre: np.ndarray, length: float, colour: np.ndarray) -> None:
    left, top, x, y = _frame(rng, centre, length)
    along, across = _turned(rng, x, y)
    across = across + rng.uniform(-0.3, 0.3) * along**2
    inside = rng.uniform(0.25, 0.65) * (1 - along**2) - np.abs(across)
    light = rng.uniform(0.45, 1.3) * (1 + rng.uniform(0, 0.35) * np.tanh(12 * across) + 0.12 * _noise(rng, 6, x))
    canvas.paint(left, top, light[..., None] * colour, (inside * length + 0.5).clip(0, 1))


def _paint_apple(
    canvas: Canvas, rng: Generator, centre: np.ndarray, radius: float, variety: np.ndarray, sun: np.ndarray, owner: int
) -> None:
    left, top, x, y = _frame(rng, centre, radius)
    along, across = _turned(rng, x, y)
    distance = np.hypot(along * rng.uniform(0.92, 1.1), across) * (1 + 0.02 * _noise(rng, 4, x))
    blush = (0.5 + rng.uniform(-0.4, 0.4) + 0.4 * along + 0.2 * _noise(rng, 5, x)).clip(0, 1)[..., None]
    facing = (sun[0] * x + sun[1] * y + np.sqrt((1 - distance**2).clip(0) * (1 - sun @ sun))).clip(0, 1)
    # Some hang in full sun, some in shade, and some have a leaf's shadow on them.
    sunlit = facing * (0.5 + rng.uniform(-2, 3) + 1.5 * _noise(rng, 3, x)).clip(0, 1)
    stalk_pit = np.exp(-((along - rng.uniform(0, 1.4)) ** 2 + across**2) / 0.015)
    light = (rng.uniform(0.25, 0.7) * (0.75 - 0.15 * y + 0.35 * facing) + 0.65 * sunlit) * (1 - 0.6 * stalk_pit)
    colour = light[..., None] * (variety[0] * (1 - blush) + variety[1] * blush) * rng.uniform(0.92, 1.08, 3)
    gloss = rng.uniform(0, 130) * sunlit[..., None] ** rng.uniform(6, 40)
    canvas.paint(left, top, colour + gloss, ((1 - distance) * radius + 0.5).clip(0, 1), owner)
