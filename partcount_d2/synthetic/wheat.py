"""Rendered wheat: thin, tilted spikes that cross, among stems and leaves of their own colour."""

import cv2
import numpy as np
from numpy.random import Generator

from ..labels.model import Category, Object
from .canvas import Canvas
from .scenery import blurred_field, dappled
from .strokes import POINTED, RIBBED, STEM, arc, draw_line, heading, paint_stroke

WHEAT = Category("spike", "spikelet")
_GREEN, _RIPE = np.array([125, 165, 85]), np.array([210, 180, 110])
_CROSSING_SHARE = 0.3  # of spikes that are laid across the one before


def render_wheat(seed: int, size: tuple[int, int] = (1280, 854)) -> tuple[np.ndarray, list[Object]]:
    """An RGB photo of `size` (width, height), and its spikes with their visible spikelets."""
    rng = np.random.default_rng(seed)
    pitch = size[0] * rng.uniform(0.0075, 0.0105)  # from one spikelet to the next, which is on the other side
    colour, awns = _GREEN + rng.random() * (_RIPE - _GREEN), float(rng.choice([0.8, 4, 7]))
    canvas = Canvas(_far_crop(rng, size, pitch, colour))
    wind, spikes = rng.normal(0, 0.2), int(rng.integers(8, 15))
    centre, tilt = np.zeros(2), 0.0
    for owner in range(spikes):
        if owner and rng.random() < _CROSSING_SHARE:
            centre = centre + rng.uniform(-6, 6, 2) * pitch
            tilt -= np.copysign(rng.uniform(0.5, 1.1), tilt)
        else:
            centre, tilt = rng.uniform((0.06, 0.15), (0.94, 0.8)) * size, float(np.clip(rng.normal(wind, 0.45), -1, 1))
        tint = colour * rng.uniform(0.85, 1.12) * rng.uniform(0.95, 1.05, 3)
        _paint_spike(canvas, rng, centre, tilt, pitch * rng.uniform(0.8, 1.2), tint, awns, owner)
        _paint_leaf(canvas, rng, rng.uniform((0, 0.5), (1, 1.1)) * size, pitch, colour)
    return dappled(rng, canvas.photo(rng)), canvas.objects()


def _far_crop(rng: Generator, size: tuple[int, int], pitch: float, colour: np.ndarray) -> np.ndarray:
    """Smaller spikes out of focus, which have no labels, behind a thicket of stems."""
    canvas = Canvas(blurred_field(rng, size, colour * 0.6))
    for _ in range(25):
        tint, centre = colour * rng.uniform(0.6, 1), rng.uniform(0, 1, 2) * size
        _paint_spike(canvas, rng, centre, rng.normal(0, 0.4), pitch * rng.uniform(0.4, 0.7), tint, 0, None)
    canvas.pixels = cv2.GaussianBlur(canvas.pixels, (0, 0), 0.3 * pitch)
    for _ in range(70):
        stem = arc(
            rng.uniform((0, 1), (1, 1.2)) * size, rng.normal(0, 0.2), rng.uniform(0.3, 1) * size[1], rng.normal()
        )
        draw_line(canvas, stem, colour * rng.uniform(0.45, 1.05), pitch * rng.uniform(0.15, 0.5))
    return cv2.GaussianBlur(canvas.pixels, (0, 0), 0.12 * pitch)


def _paint_leaf(canvas: Canvas, rng: Generator, base: np.ndarray, pitch: float, colour: np.ndarray) -> None:
    spine = arc(base, rng.normal(0, 0.5), pitch * rng.uniform(25, 50), rng.normal(0, 1))
    paint_stroke(canvas, spine, POINTED * pitch * rng.uniform(1.3, 2.6), colour * rng.uniform(0.7, 1.05), RIBBED)


def _paint_spike(
    canvas: Canvas,
    rng: Generator,
    centre: np.ndarray,
    tilt: float,
    pitch: float,
    colour: np.ndarray,
    awns: float,
    owner: int | None,
) -> None:
    """Two rows of spikelets, which alternate along a nodding axis. `awns` is their length in pitches."""
    count, nod = int(rng.integers(13, 27)), tilt * rng.uniform(0, 0.6)
    along, length = np.linspace(0, 1, count), count * pitch
    base = centre - heading(tilt) * length / 2
    stem = arc(base + heading(tilt - nod / 2) * pitch, tilt - nod / 2 + np.pi, 60 * pitch, -0.8 * tilt)
    paint_stroke(canvas, stem, STEM * 0.45 * pitch, colour * 0.9)

    places = arc(base, tilt - nod / 2, length, nod, along)
    spread = rng.uniform(0.28, 0.6)  # a spike that is turned away shows its rows closer together
    for index in reversed(range(count)):  # each spikelet covers the foot of the one above
        side = 0 if index == count - 1 else (-1) ** index
        angle = tilt + nod * (along[index] - 0.5) + side * spread + rng.normal(0, 0.07)
        scale = pitch * (0.7 + 0.35 * np.sin(np.pi * along[index] ** 0.8)) * rng.uniform(0.9, 1.1)
        spine, tint = arc(places[index], angle, 3 * scale, -0.3 * side), colour * rng.uniform(0.88, 1.12)
        paint_stroke(canvas, spine, POINTED * 1.25 * scale, tint, owner=owner)
        draw_line(canvas, arc(spine[2], angle + rng.normal(0, 0.12), 2 * scale, -0.3 * side), tint * 0.75)  # a glume
        if awns:
            draw_line(canvas, arc(spine[-1], angle - 0.2 * side, awns * scale, rng.normal(0, 0.2)), tint * 1.1)
