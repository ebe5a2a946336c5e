"""A photo with its objects drawn on it."""

import cv2
import numpy as np

from ..labels.model import Object
from ..labels.outlines import drawn_edges
from ..photos import rescale
from .picture_size import picture_scale

_LONG_SIDE = 2048
# As blue, green, red. Neighbours get different colours, which show whose each dot is.
_COLOURS = [(255, 80, 255), (0, 230, 255), (255, 230, 0), (40, 140, 255), (255, 255, 255), (255, 160, 130)]
_BLACK, _RED = (0, 0, 0), (60, 60, 255)
_FONT = cv2.FONT_HERSHEY_SIMPLEX
_LARGE_FONT, _SMALL_FONT = 2, 1  # the stroke's width, which the letters and the plate grow with


def overlay_jpeg(pixels: np.ndarray, objects: list[Object], strays: np.ndarray | None = None) -> bytes:
    """Each object gets its box, its dots and a tag: "#3: 42" is object 3, with 42 parts.

    An outlined object without a count, such as a small fruit, gets only its outline and its number.
    Labels may also have boxes that were not counted ("#3: ?"), and stray dots, which are red crosses.
    """
    scale = picture_scale(pixels, _LONG_SIDE, objects)
    picture = cv2.cvtColor(rescale(pixels, scale), cv2.COLOR_RGB2BGR)
    tags = []
    for index, obj in enumerate(objects):
        colour = _COLOURS[index % len(_COLOURS)]
        x1, y1, x2, y2 = (round(side * scale) for side in obj.box)
        if obj.outline:
            edges = [(edge * scale).round().astype(np.int32) for edge in drawn_edges(obj.outline)]
            cv2.polylines(picture, edges, True, colour, 2, cv2.LINE_AA)
        if obj.outline and obj.count is None:
            tags.append((str(index + 1), x1, y1, colour, _SMALL_FONT))
            continue
        cv2.rectangle(picture, (x1, y1), (x2, y2), colour, 2)
        for dot in [] if obj.parts is None else (obj.parts * scale).astype(int).tolist():
            cv2.circle(picture, dot, 4, _BLACK, -1, cv2.LINE_AA)
            cv2.circle(picture, dot, 3, colour, -1, cv2.LINE_AA)
        tags.append((f"#{index + 1}: {'?' if obj.count is None else obj.count}", x1, y1, colour, _LARGE_FONT))
    for dot in [] if strays is None else (strays * scale).astype(int).tolist():
        for colour, thickness in (_BLACK, 4), (_RED, 2):
            cv2.drawMarker(picture, dot, colour, cv2.MARKER_TILTED_CROSS, 10, thickness)
    for tag in tags:
        _draw_tag(picture, *tag)
    return cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, 85])[1].tobytes()


def _draw_tag(picture: np.ndarray, text: str, x: int, y: int, colour: tuple[int, int, int], size: int) -> None:
    (width, height), _ = cv2.getTextSize(text, _FONT, 0.4 * size, size)
    x, y = max(min(x, picture.shape[1] - width - 3 * size), 0), max(y, height + 4 * size)
    cv2.rectangle(picture, (x, y - height - 4 * size), (x + width + 3 * size, y), colour, -1)
    cv2.putText(picture, text, (x + size + 1, y - 2 * size - 1), _FONT, 0.4 * size, _BLACK, size, cv2.LINE_AA)
