"""A photo with its objects drawn on it."""

import cv2
import numpy as np

from ..labels.model import Object
from ..labels.outlines import contours
from ..photos import rescale
from .picture_size import picture_scale

_LONG_SIDE = 2048
# As blue, green, red. Neighbours get different colours, which show whose each dot is.
_COLOURS = [(255, 80, 255), (0, 230, 255), (255, 230, 0), (40, 140, 255), (255, 255, 255), (255, 160, 130)]
_BLACK, _RED = (0, 0, 0), (60, 60, 255)
_FONT, _FONT_SCALE = cv2.FONT_HERSHEY_SIMPLEX, 0.8


def overlay_jpeg(pixels: np.ndarray, objects: list[Object], strays: np.ndarray | None = None) -> bytes:
    """Each object gets its box, its dots and a tag: "#3: 42" is object 3, with 42 parts.

    Labels may also have outlines, objects that were not counted ("#3: ?"), and stray dots, which are red crosses.
    """
    scale = picture_scale(pixels, _LONG_SIDE, objects)
    picture = cv2.cvtColor(rescale(pixels, scale), cv2.COLOR_RGB2BGR)
    tags = []
    for index, obj in enumerate(objects):
        colour = _COLOURS[index % len(_COLOURS)]
        x1, y1, x2, y2 = (round(side * scale) for side in obj.box)
        cv2.rectangle(picture, (x1, y1), (x2, y2), colour, 2)
        if obj.outline:
            cv2.polylines(picture, [(c * scale).round().astype(np.int32) for c in contours(obj.outline)], True, colour)
        for dot in [] if obj.parts is None else (obj.parts * scale).astype(int).tolist():
            cv2.circle(picture, dot, 4, _BLACK, -1, cv2.LINE_AA)
            cv2.circle(picture, dot, 3, colour, -1, cv2.LINE_AA)
        tags.append((f"#{index + 1}: {'?' if obj.count is None else obj.count}", x1, y1, colour))
    for dot in [] if strays is None else (strays * scale).astype(int).tolist():
        for colour, thickness in (_BLACK, 4), (_RED, 2):
            cv2.drawMarker(picture, dot, colour, cv2.MARKER_TILTED_CROSS, 10, thickness)
    for tag in tags:
        _draw_tag(picture, *tag)
    return cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, 85])[1].tobytes()


def _draw_tag(picture: np.ndarray, text: str, x: int, y: int, colour: tuple[int, int, int]) -> None:
    (width, height), _ = cv2.getTextSize(text, _FONT, _FONT_SCALE, 2)
    x, y = max(min(x, picture.shape[1] - width - 6), 0), max(y, height + 8)
    cv2.rectangle(picture, (x, y - height - 8), (x + width + 6, y), colour, -1)
    cv2.putText(picture, text, (x + 3, y - 5), _FONT, _FONT_SCALE, _BLACK, 2, cv2.LINE_AA)
