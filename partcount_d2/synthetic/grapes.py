"""Rendered vineyard scenes whose berries are known exactly, for the demo, the tests and training."""

import cv2
import numpy as np
from numpy.random import Generator

from ..labels.model import Category, Object
from .canvas import Canvas
from .scenery import blurred_field

GRAPES = Category("cluster", "berry")
_SIZE = (1280, 854)
_BERRY_COLOURS = np.array([[165, 185, 80], [135, 175, 75], [190, 190, 95], [75, 75, 130], [115, 65, 110]])
_LEAF_COLOURS = np.array([[60, 115, 50], [85, 140, 60], [50, 105, 75], [120, 160, 65]])


def render_scene(
    seed: int, size: tuple[int, int] = _SIZE, clusters: int | None = None, berry_radius: float | None = None
) -> tuple[np.ndarray, list[Object]]:
    """An RGB photo of `size` (width, height), and its clusters with their visible berries."""
    rng = np.random.default_rng(seed)
    width, height = size
    radius = berry_radius or width * rng.uniform(0.0065, 0.01)
    clusters = int(rng.integers(5, 10)) if clusters is None else clusters
    canvas = Canvas(blurred_field(rng, size, rng.choice(_LEAF_COLOURS)))
    for _ in range(round(width * height / (17 * radius) ** 2)):
        _paint_leaf(canvas, rng, rng.uniform(0, width), height * rng.beta(1, 2.2), radius * rng.uniform(5, 11))
    colour = rng.choice(_BERRY_COLOURS)
    for owner in rng.permutation(clusters):
        x = width * (0.05 + 0.9 * (owner + rng.uniform(0.15, 0.85)) / clusters)
        y = rng.uniform(0.1 * height, max(0.1 * height, 0.85 * height - 22 * radius))
        _paint_cluster(canvas, rng, x, y, radius * rng.uniform(0.88, 1.12), colour, int(owner))
    for _ in range(clusters):
        _paint_leaf(canvas, rng, rng.uniform(0, width), height * rng.beta(1, 2), radius * rng.uniform(3, 6))
    return canvas.photo(rng), canvas.objects()


def _paint_leaf(canvas: Canvas, rng: Generator, x: float, y: float, radius: float) -> None:
    reach = int(radius * 1.2) + 1
    v, u = (np.mgrid[-reach:reach, -reach:reach] / radius).astype(np.float32)
    u /= rng.uniform(0.6, 1)
    distance, angle = np.hypot(u, v), np.arctan2(v, u) + rng.uniform(0, 2 * np.pi)
    outline = 0.85 + 0.14 * np.cos(5 * angle) + 0.1 * np.cos(angle) + 0.03 * np.cos(31 * angle)
    veins = np.exp(-((np.sin(2.5 * angle) * distance * 25) ** 2))
    light = rng.uniform(0.6, 1.2) + rng.uniform(-0.25, 0.25) * u - 0.15 * v + 0.3 * veins
    alpha = ((outline - distance) * radius).clip(0, 1)
    canvas.paint(int(x) - reach, int(y) - reach, light[..., None] * rng.choice(_LEAF_COLOURS), alpha)


def _paint_cluster(
    canvas: Canvas, rng: Generator, x: float, y: float, radius: float, colour: np.ndarray, owner: int
) -> None:
    """Berries packed into a tapering, slightly tilted body that hangs from (x, y)."""
    length = rng.uniform(9, 26)  # in berry radii, as all lengths here
    girth = rng.uniform(2.6, 3.2 + length / 8)
    along, side = rng.uniform(0, 1, 500), rng.uniform(-1, 1, 500)
    across = side * girth * np.minimum(0.45 + 3 * along, 1.2 - 0.95 * along)
    tries = np.stack([across + rng.uniform(-0.2, 0.2) * along * length, along * length], axis=1)
    free, berries = np.ones(len(tries), bool), []
    while free.any():
        berries.append(int(free.argmax()))
        free &= np.hypot(*(tries - tries[berries[-1]]).T) > 1.3

    stalk = [(int(x + rng.uniform(-2, 2) * radius), int(y - 6 * radius)), (int(x), int(y + 3 * radius))]
    cv2.line(canvas.pixels, stalk[0], stalk[1], (125, 100, 55), max(1, round(radius / 2.5)), cv2.LINE_AA)
    depth = np.sqrt(1 - side**2) + rng.uniform(-0.35, 0.35, len(side))
    brightness = rng.uniform(0.8, 1.1)
    for berry in sorted(berries, key=depth.__getitem__):
        tint = colour * brightness * (0.7 + 0.3 * depth[berry]) * rng.uniform(0.93, 1.07, 3)
        centre_x, centre_y = (x, y) + tries[berry] * radius
        _paint_berry(canvas, centre_x, centre_y, radius * rng.uniform(0.92, 1.15), tint, owner)


def _paint_berry(canvas: Canvas, x: float, y: float, radius: float, colour: np.ndarray, owner: int) -> None:
    reach = int(radius) + 2
    v, u = (np.mgrid[-reach:reach, -reach:reach] + 0.5) / radius
    distance = np.hypot(u, v)
    lit = (-0.3 * u - 0.5 * v + 0.81 * np.sqrt((1 - distance**2).clip(0))).clip(0)
    shaded = (0.35 + 0.8 * lit)[..., None] * colour + 70 * lit[..., None] ** 30
    canvas.paint(int(x) - reach, int(y) - reach, shaded, ((1 - distance) * radius + 0.5).clip(0, 1), owner)
