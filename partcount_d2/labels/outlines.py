"""Masks in COCO's run lengths, and how far dots lie from a mask or a polygon."""

import warnings
from typing import Any

import cv2
import numpy as np
from pycocotools import mask as rle
from scipy.spatial import KDTree

from .markup import Shape
from .model import Outline

_MOST_PIXELS = 250_000_000


def require_mask_size(width: int, height: int) -> None:
    if min(width, height) <= 0 or width * height > _MOST_PIXELS:
        raise ValueError(f"a mask needs a size of 1 to {_MOST_PIXELS:,} pixels, not {width}x{height}")


def compressed(counts: str | list[int], width: int, height: int) -> dict[str, Any]:
    """`counts` are the runs down the columns, the first one of background."""
    require_mask_size(width, height)
    if not isinstance(counts, str):
        if sum(counts) != width * height:
            raise ValueError(f"a mask's runs do not add up to {width}x{height} pixels")
        counts = rle.frPyObjects({"size": [height, width], "counts": counts}, height, width)["counts"].decode()
    return {"size": [height, width], "counts": counts}


def mask_shape(label: str, patch: np.ndarray, left: int, top: int, width: int, height: int) -> Shape:
    """A patch of a photo's mask, as CVAT and LabelMe keep one."""
    rows, columns = np.nonzero(patch)
    xs, ys = columns + left, rows + top
    inside = (xs >= 0) & (xs < width) & (ys >= 0) & (ys < height)
    xs, ys = xs[inside], ys[inside]
    require_mask_size(width, height)
    if not len(xs):
        return Shape(label, (left, top, left, top))
    places = np.sort(xs * height + ys)
    gaps = np.diff(places) > 1
    edges = np.column_stack([places[np.r_[True, gaps]], places[np.r_[gaps, True]] + 1]).ravel()
    counts = np.trim_zeros(np.diff(np.r_[0, edges, width * height]), "b").tolist()
    box = (float(xs.min()), float(ys.min()), float(xs.max() + 1), float(ys.max() + 1))
    return Shape(label, box, compressed(counts, width, height))


def mask_patch(mask: dict[str, Any]) -> tuple[np.ndarray, int, int]:
    """The smallest patch that holds the mask, with its left and top."""
    left, top, width, height = map(int, rle.toBbox(mask))
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):  # pycocotools on NumPy 2
        return rle.decode(mask)[top : top + height, left : left + width].astype(bool), left, top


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
    return [edge.reshape(-1, 2) + np.array([left - 1, top - 1]) for edge in edges]


def distances(outline: Outline, dots: np.ndarray) -> np.ndarray:
    """From each dot to the outline's area: 0 inside."""
    if isinstance(outline, list):
        edges = contours(outline)
        depths = [max(cv2.pointPolygonTest(edge, dot, True) for edge in edges) for dot in dots.tolist()]
        return np.maximum(-np.array(depths), 0)
    patch, left, top = mask_patch(outline)
    pixels = KDTree(np.argwhere(patch)[:, ::-1] + (left, top), balanced_tree=False, compact_nodes=False)
    return pixels.query(np.floor(dots))[0]
