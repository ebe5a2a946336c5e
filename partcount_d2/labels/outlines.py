"""Masks in COCO's run lengths, and how far dots lie from a mask or a polygon."""

from typing import Any

import cv2
import numpy as np
from pycocotools import mask as rle

from .markup import Shape
from .model import Box, Outline

_MOST_PIXELS = 250_000_000


def require_mask_size(width: int, height: int) -> None:
    if min(width, height) <= 0 or width * height > _MOST_PIXELS:
        raise ValueError(f"a mask needs a size of 1 to {_MOST_PIXELS:,} pixels, not {width}x{height}")


def compressed(counts: str | list[int], width: int, height: int) -> dict[str, Any]:
    """`counts` are the runs down the columns, the first one of background."""
    require_mask_size(width, height)
    if sum(_runs(counts) if isinstance(counts, str) else counts) != width * height:
        raise ValueError(f"a mask's runs do not add up to {width}x{height} pixels")
    if not isinstance(counts, str):
        counts = rle.frPyObjects({"size": [height, width], "counts": counts}, height, width)["counts"].decode()
    return {"size": [height, width], "counts": counts}


def _runs(counts: str | bytes) -> list[int]:
    """Unpacks COCO's text, which pycocotools can only decode to a whole photo, and does not check.

    A character holds five bits of a signed number, and a sixth that says whether more follow.
    From the fourth on, a number is the change from the run before last.
    """
    runs: list[int] = []
    value = shift = 0
    for code in counts.encode() if isinstance(counts, str) else counts:
        code -= 48
        value |= (code & 31) << shift
        shift += 5
        if not 0 <= code < 64 or shift > 35:
            raise ValueError("a mask is damaged")
        if code < 32:
            runs.append(value - (1 << shift if code & 16 else 0) + (runs[-2] if len(runs) > 2 else 0))
            value = shift = 0
    if shift or min(runs, default=0) < 0:
        raise ValueError("a mask is damaged")
    return runs


def mask_shape(label: str, patch: np.ndarray, left: int, top: int, width: int, height: int) -> Shape:
    """A patch of a photo's mask, as CVAT and LabelMe keep one."""
    require_mask_size(width, height)
    patch = patch[max(-top, 0) : max(height - top, 0), max(-left, 0) : max(width - left, 0)].astype(bool, copy=False)
    if not patch.any():
        return Shape(label, (left, top, left, top))
    columns, rows = np.nonzero(np.diff(patch.T, prepend=False, append=False))
    xs, ys = columns + max(left, 0), rows + max(top, 0)
    edges, times = np.unique(xs * height + ys, return_counts=True)  # twice where a run goes on in the next column
    counts = np.trim_zeros(np.diff(edges[times == 1], prepend=0, append=width * height), "b").tolist()
    box = (float(xs.min()), float(ys.min()), float(xs.max() + 1), float(ys.max()))
    return Shape(label, box, compressed(counts, width, height))


def mask_patch(mask: dict[str, Any]) -> tuple[np.ndarray, int, int]:
    """The smallest patch that holds the mask, with its left and top."""
    left, top, width, height = map(int, rle.toBbox(mask))
    column = mask["size"][0]
    edges = np.cumsum([0, *_runs(mask["counts"])]).clip(left * column, (left + width) * column)
    strip = np.repeat(np.arange(len(edges) - 1) % 2 == 1, np.diff(edges)).reshape(width, column)
    return strip.T[top : top + height].copy(), left, top


def bounds(outline: Outline) -> Box:
    if isinstance(outline, list):
        corners = np.concatenate(outline).reshape(-1, 2)
        return (*corners.min(axis=0), *corners.max(axis=0))
    left, top, width, height = rle.toBbox(outline)
    return left, top, left + width, top + height


def needs_own_box(box: Box, outline: Outline | None) -> bool:
    """Where the outline gives the box, a labelling tool shows one shape to correct or delete, and not two."""
    return not outline or not np.allclose(box, bounds(outline), rtol=0, atol=0.01)


def joined(outlines: list[Outline]) -> Outline:
    """One outline for an object that was drawn in pieces."""
    masks = [outline for outline in outlines if isinstance(outline, dict)]
    polygons = [polygon for outline in outlines if isinstance(outline, list) for polygon in outline]
    if not masks:
        return polygons
    height, width = masks[0]["size"]
    masks += rle.frPyObjects(polygons, height, width) if polygons else []
    return compressed(rle.merge(masks)["counts"].decode(), width, height)


def contours(outline: Outline) -> list[np.ndarray]:
    """The outline's edges, each as (corners, 2)."""
    if isinstance(outline, list):
        return [np.reshape(polygon, (-1, 2)).astype(np.float32) for polygon in outline]
    patch, left, top = mask_patch(outline)
    edges, _ = cv2.findContours(np.pad(patch, 1).astype(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
    return [edge.reshape(-1, 2) + np.array([left - 1, top - 1], np.int32) for edge in edges]


def drawn_edges(outline: Outline) -> list[np.ndarray]:
    """As `contours`, in the coordinates of boxes: a mask's run through the middles of its outermost pixels."""
    return [edge + (0.5 if isinstance(outline, dict) else 0) for edge in contours(outline)]


def distances(outline: Outline, dots: np.ndarray) -> np.ndarray:
    """From each dot to the outline's area: 0 inside."""
    edges = contours(outline)
    if not edges:
        return np.full(len(dots), np.inf)
    if isinstance(outline, list):
        depths = [max(cv2.pointPolygonTest(edge, dot, True) for edge in edges) for dot in dots.tolist()]
        return np.maximum(-np.array(depths), 0)
    patch, left, top = mask_patch(outline)
    pixels = np.floor(dots)
    x, y = (pixels - (left - 1, top - 1)).clip(0, np.add(patch.shape[::-1], 1)).astype(int).T
    gaps = np.zeros(len(dots))
    for index in np.flatnonzero(~np.pad(patch, 1)[y, x]):
        gaps[index] = min(abs(cv2.pointPolygonTest(edge, pixels[index].tolist(), True)) for edge in edges)
    return gaps
