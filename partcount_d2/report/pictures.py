"""The files that the page loads for one photo, when it shows it: three plain pictures and the dots."""

import json
from collections.abc import Sequence
from hashlib import sha256
from math import ceil, sqrt

import cv2
import numpy as np

from ..labels.model import Object, boxes_of
from ..own_files import REPORT_PICTURE, pictures_folder
from ..photos import rescale
from .picture_size import picture_scale

# What follows a photo's key in the name of each of its files.
ENDINGS = {
    "photo": REPORT_PICTURE,
    "thumbnail": f".small{REPORT_PICTURE}",
    "crops": f".crops{REPORT_PICTURE}",
    "details": ".js",
}
_PHOTO_SIDE, _THUMBNAIL_SIDE, _CROP_SIDE = 1600, 560, 288
_CROP_MARGIN = 0.08  # on each side, as a share of the box's long side
_LEAST_MARGIN = 8  # px: a small fruit is judged by what is around it
_SHEET_PIXELS = 6_000_000  # a photo with very many objects gets smaller crops
_OUTSIDE = 32  # the grey of a crop where it leaves the photo


def photo_key(name: str) -> str:
    """Stands for the photo in file names and URLs, whatever characters its own name has."""
    return sha256(json.dumps(name).encode()).hexdigest()[:16]


def photo_files(
    page: str, name: str, pixels: np.ndarray, objects: list[Object], true_objects: Sequence[Object] = ()
) -> dict[str, bytes]:
    """The content of each file, by its name under the page's folder."""
    key, photo = photo_key(name), rescale(pixels, min(1, picture_scale(pixels, _PHOTO_SIDE, objects)))
    windows = _crop_windows(objects)
    columns = max(1, ceil(sqrt(len(objects))))
    details = {
        "windows": windows.tolist(),
        "columns": columns,
        "dots": list(map(_dots, objects)),
        "trueDots": list(map(_dots, true_objects)),
        "outlines": list(map(_outline, objects)),
        "trueOutlines": list(map(_outline, true_objects)),
    }
    files = {
        "photo": _jpeg(photo),
        "thumbnail": _jpeg(_shrunk(photo, _THUMBNAIL_SIDE)),
        # A script, because a page that is opened from disk may not fetch JSON.
        "details": f'receiveDetails("{key}",{json.dumps(details, separators=(",", ":"))});\n'.encode(),
    }
    if objects:
        files["crops"] = _jpeg(_crop_sheet(pixels, windows, columns))
    return {f"{pictures_folder(page)}/{key}{ENDINGS[kind]}": content for kind, content in files.items()}


def _crop_windows(objects: list[Object]) -> np.ndarray:
    """A square around each object, as x, y and side."""
    boxes = boxes_of(objects)
    long_sides = (boxes[:, 2:] - boxes[:, :2]).max(1, initial=1)
    sides = np.ceil(long_sides + 2 * np.maximum(_CROP_MARGIN * long_sides, _LEAST_MARGIN))
    corners = (boxes[:, :2] + boxes[:, 2:] - sides[:, None]) / 2
    return np.column_stack([corners, sides]).round().astype(int)


def _crop_sheet(pixels: np.ndarray, windows: np.ndarray, columns: int) -> np.ndarray:
    """All the crops in one grid, cut from the full-size photo. A file for each would be too many files."""
    cell = min(_CROP_SIDE, int(windows[:, 2].max()), int(sqrt(_SHEET_PIXELS) / columns))
    sheet = np.full((ceil(len(windows) / columns) * cell, columns * cell, 3), _OUTSIDE, np.uint8)
    for index, (x, y, side) in enumerate(windows.tolist()):
        inside = pixels[max(y, 0) : max(y + side, 0), max(x, 0) : max(x + side, 0)]
        if not inside.size:
            continue
        row, column = divmod(index, columns)
        top, left = (round(max(-start, 0) * cell / side) for start in (y, x))
        target = sheet[row * cell + top : (row + 1) * cell, column * cell + left : (column + 1) * cell]
        crop = rescale(inside, cell / side)[: target.shape[0], : target.shape[1]]
        target[: crop.shape[0], : crop.shape[1]] = crop
    return sheet


def _dots(obj: Object) -> list[list[int]]:
    return [] if obj.parts is None else obj.parts.round().astype(int).tolist()


def _outline(obj: Object) -> str:
    """As an SVG path. Where parts are counted, the dots are the thing to check."""
    if not obj.outline or obj.count is not None:
        return ""
    from ..labels.outlines import drawn_edges

    return "".join(f"M{' '.join(f'{n:.1f}' for n in edge.ravel())}z" for edge in drawn_edges(obj.outline))


def _shrunk(pixels: np.ndarray, long_side: int) -> np.ndarray:
    return rescale(pixels, min(1, long_side / max(pixels.shape[:2])))


def _jpeg(pixels: np.ndarray) -> bytes:
    return cv2.imencode(".jpg", cv2.cvtColor(pixels, cv2.COLOR_RGB2BGR), [cv2.IMWRITE_JPEG_QUALITY, 80])[1].tobytes()
