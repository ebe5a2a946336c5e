"""Rendered banana plants. Hands grow all around a bunch's stalk, so most of its fingers are hidden."""

import cv2
import numpy as np
from numpy.random import Generator

from ..labels.model import Category, Object
from .canvas import Canvas
from .scenery import blurred_field, dappled
from .strokes import BLUNT, POINTED, RIBBED, STEM, arc, curve, draw_line, heading, paint_stroke

BANANAS = Category("bunch", "banana")
_FINGER_COLOURS = np.array([[115, 160, 65], [95, 145, 60], [140, 170, 70], [175, 180, 75]])
_LEAF_COLOURS = np.array([[80, 135, 60], [110, 160, 65], [65, 115, 65], [125, 165, 80], [150, 120, 70]])
_TRUNK, _BUD, _FLOWER_END = np.array([125, 125, 70]), np.array([110, 45, 65]), np.array([50, 42, 30])
# Fingers are angular: flat faces with a ridge between them.
_FACETS = (0.55, 0.8, 0.85, 1.12, 1.03, 1.0, 0.75, 0.55)


def render_bananas(seed: int, size: tuple[int, int] = (1280, 854)) -> tuple[np.ndarray, list[Object]]:
    """An RGB photo of `size` (width, height), and its bunches with their visible bananas."""
    rng = np.random.default_rng(seed)
    finger = size[0] * rng.uniform(0.05, 0.07)  # a finger's length, the unit of all lengths here
    canvas = Canvas(blurred_field(rng, size, rng.choice(_LEAF_COLOURS[:-1]) * 0.8))
    for blur in (0.04, 0.015):  # two rows of plants behind
        for _ in range(4):
            _paint_trunk(canvas, rng, rng.uniform(0, size[0]), size[1], 0.6 * finger)
        for _ in range(12):
            _paint_leaf(canvas, rng, rng.uniform(0, (1, 0.7)) * size, 0.8 * finger)
        canvas.pixels = cv2.GaussianBlur(canvas.pixels, (0, 0), blur * finger)
    bunches = int(rng.integers(2, 6))
    tops = [
        np.array([0.05 + 0.9 * (i + rng.random()) / bunches, rng.uniform(0.08, 0.5)]) * size for i in range(bunches)
    ]
    for x, _ in tops:
        _paint_trunk(canvas, rng, x + rng.choice([-1.7, 1.7]) * finger, size[1], finger)
    for owner in rng.permutation(bunches):
        _paint_bunch(canvas, rng, tops[owner], finger * rng.uniform(0.75, 1.2), int(owner))
    for _ in range(bunches):
        _paint_leaf(canvas, rng, rng.uniform(0, (1, 0.35)) * size, 0.7 * finger)
    return dappled(rng, canvas.photo(rng)), canvas.objects()


def _paint_trunk(canvas: Canvas, rng: Generator, x: float, height: int, unit: float) -> None:
    spine = arc(np.array([x, 1.05 * height]), rng.normal(0, 0.06), 1.1 * height, rng.normal(0, 0.1))
    paint_stroke(canvas, spine, STEM * unit * rng.uniform(0.7, 1.1), _TRUNK * rng.uniform(0.8, 1.05))


def _paint_leaf(canvas: Canvas, rng: Generator, base: np.ndarray, unit: float) -> None:
    """A broad blade, and beside it the finger-wide strips that the wind tears off."""
    angle, colour = rng.choice([-1, 1]) * rng.uniform(0.6, 2.4), rng.choice(_LEAF_COLOURS) * rng.uniform(0.7, 1.15)
    spine = arc(base, angle, unit * rng.uniform(4, 8), np.sign(angle) * rng.uniform(0.2, 0.9))
    for foot in spine[3:10] if rng.random() < 0.5 else ():
        strip = arc(foot, np.pi + rng.normal(0, 0.25), unit * rng.uniform(1, 1.8), rng.normal(0, 0.4))
        paint_stroke(canvas, strip, BLUNT * 0.3 * unit, colour * rng.uniform(0.8, 1.1))
    paint_stroke(canvas, spine, POINTED**0.6 * unit * rng.uniform(0.8, 1.7), colour, RIBBED)


def _paint_bunch(canvas: Canvas, rng: Generator, top: np.ndarray, finger: float, owner: int) -> None:
    """Hands of two rows spiral down the stalk. Their fingers reach out from it and curl upward."""
    tilt, hands = rng.normal(0, 0.15), int(rng.integers(5, 12))
    right, down = heading(tilt + np.pi / 2), heading(tilt + np.pi)
    gap, curl = rng.uniform(0.3, 0.42), rng.uniform(0.55, 0.85)
    colour = rng.choice(_FINGER_COLOURS) * rng.uniform(0.85, 1.1)
    stalk = arc(top - 1.6 * finger * down, tilt + np.pi, (hands * gap + 2.6) * finger, 0)
    paint_stroke(canvas, stalk, STEM * 0.2 * finger, colour * 0.7)
    paint_stroke(canvas, arc(stalk[-2], tilt + np.pi, 1.2 * finger, 0), POINTED * 0.55 * finger, _BUD)

    fingers = []  # each as depth toward the camera, its spine and its length
    facing, looking_up = rng.uniform(0, 2 * np.pi), rng.uniform(-0.1, 0.3)
    for hand in range(hands):
        facing += rng.normal(2.4, 0.2)
        for reach, drop in (0.65, -0.1), (1.0, 0.08):
            for bearing in facing + np.linspace(-1.2, 1.2, rng.integers(6, 10)):
                bearing += rng.normal(0, 0.06)
                length = finger * (1.05 - 0.3 * hand / hands) * rng.uniform(0.92, 1.08)
                outward = (np.sin(bearing) * right - looking_up * np.cos(bearing) * down) * length
                foot = top + (hand * gap + drop) * finger * down + 0.12 * outward
                tip = foot + 0.95 * reach * outward - curl * length * down + rng.normal(0, 0.04 * length, 2)
                spine = curve(foot, foot + 0.75 * reach * outward + 0.05 * length * down, tip)
                fingers.append((np.cos(bearing) * reach * length / finger, spine, length))
    for depth, spine, length in sorted(fingers, key=lambda one: one[0]):
        tint = colour * (0.8 + 0.25 * depth) * rng.uniform(0.9, 1.1)
        paint_stroke(canvas, spine, BLUNT * 0.23 * length, tint, _FACETS, owner)
        draw_line(canvas, np.array([spine[-1], 1.2 * spine[-1] - 0.2 * spine[-2]]), _FLOWER_END, 0.05 * length)
