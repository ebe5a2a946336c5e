"""Long, curved, shaded shapes: stems, leaves, spikelets and fingers."""

import cv2
import numpy as np

from .canvas import Canvas

_ALONG = np.linspace(0, 1, 13)
# Widths from base to tip, as shares of the largest.
STEM = np.ones_like(_ALONG)
POINTED = np.sin(np.pi * (0.05 + 0.93 * _ALONG**0.8)) ** 0.8
BLUNT = np.interp(_ALONG, [0, 0.1, 0.25, 0.8, 0.92, 1], [0.35, 0.45, 1, 1, 0.7, 0.3])
# Brightness of the lengthwise strips, from one edge to the other.
ROUND = (0.6, 0.85, 1.03, 1.1, 1.0, 0.9, 0.75, 0.55)
RIBBED = (0.85, 0.95, 0.9, 1.0, 1.25, 0.75, 0.8, 0.72, 0.78)

_SUBPIXEL_BITS = 4


def heading(angle: float) -> np.ndarray:
    """The unit vector at `angle` radians, clockwise from straight up."""
    return np.array([np.sin(angle), -np.cos(angle)])


def curve(start: np.ndarray, bend: np.ndarray, end: np.ndarray, at: np.ndarray = _ALONG) -> np.ndarray:
    """Points of the quadratic Bézier curve."""
    t = at[:, None]
    return (1 - t) ** 2 * start + 2 * t * (1 - t) * bend + t**2 * end


def arc(start: np.ndarray, angle: float, length: float, turn: float, at: np.ndarray = _ALONG) -> np.ndarray:
    """A curve that sets out at `angle`, and has turned by `turn` at its end."""
    bend = start + heading(angle) * length / 2
    return curve(start, bend, bend + heading(angle + turn) * length / 2, at)


def paint_stroke(
    canvas: Canvas,
    spine: np.ndarray,
    widths: np.ndarray,
    colour: np.ndarray,
    shading: tuple[float, ...] = ROUND,
    owner: int | None = None,
) -> None:
    tangents = np.gradient(spine, axis=0)
    across = tangents[:, ::-1] * (-1, 1) / np.hypot(*tangents.T).clip(1e-6)[:, None] * widths[:, None]
    edges = spine + np.linspace(-0.5, 0.5, len(shading) + 1)[:, None, None] * across
    corner = np.floor(edges.min((0, 1))).astype(int) - 2
    width, height = np.ceil(edges.max((0, 1))).astype(int) + 2 - corner
    edges = ((edges - corner) * 2**_SUBPIXEL_BITS).astype(np.int32)

    def fill(image: np.ndarray, first: int, last: int, value: float) -> None:
        cv2.fillPoly(image, [np.vstack([edges[first], edges[last, ::-1]])], (value,), cv2.LINE_AA, _SUBPIXEL_BITS)

    light, alpha = np.full((height, width), 100 * shading[0], np.uint8), np.zeros((height, width), np.uint8)
    for strip, brightness in enumerate(shading):
        fill(light, strip, strip + 1, 100 * brightness)
    fill(alpha, 0, -1, 255)
    sprite = cv2.transform(cv2.blur(light, (2, 2)), colour[:, None] / 100)
    canvas.paint(int(corner[0]), int(corner[1]), sprite, alpha / np.float32(255), owner)


def draw_line(canvas: Canvas, points: np.ndarray, colour: np.ndarray, thickness: float = 1) -> None:
    """For what is too thin to hide a part."""
    fixed = (points * 2**_SUBPIXEL_BITS).astype(np.int32)
    cv2.polylines(canvas.pixels, [fixed], False, colour.tolist(), max(1, round(thickness)), cv2.LINE_AA, _SUBPIXEL_BITS)
