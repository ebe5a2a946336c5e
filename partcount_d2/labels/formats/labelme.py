"""LabelMe: a JSON file per photo. LabelMe keeps the keys that it does not know when it saves."""

import base64
import io
import json
import math
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from PIL import Image
from pydantic import BaseModel, Field, FiniteFloat, NonNegativeInt

from ..doubts import Doubt, Doubts
from ..markup import (
    NOT_EXHAUSTIVE,
    STRAY_LABEL,
    Document,
    Markup,
    Shape,
    ellipse,
    label_key,
    polygon,
    stated_count,
)
from ..model import Category, Object, Photo
from ..outlines import mask_patch, mask_shape, needs_own_box
from ..to_coco import relative_name

_COUNT = re.compile(r"\bcount\s*[=:]\s*(\S*?)[,;.]?(?:\s|$)", re.IGNORECASE)


class _Shape(BaseModel):
    label: str
    points: Annotated[list[tuple[FiniteFloat, FiniteFloat]], Field(min_length=1)]
    shape_type: str | None = None
    group_id: int | None = None
    description: str | None = None
    mask: str | None = None
    score: FiniteFloat | None = None


class _Ours(BaseModel):
    group: str = ""
    parts: dict[str, str] = {}


class _File(BaseModel):
    shapes: list[_Shape]
    imagePath: str
    imageWidth: NonNegativeInt | None = None
    imageHeight: NonNegativeInt | None = None
    flags: dict[str, bool] | None = None
    partcount: _Ours = _Ours()


def recognises(content: Any) -> bool:
    return isinstance(content, dict) and "shapes" in content


def read(path: Path, content: Any, doubts: Doubts) -> Document:
    file = _File.model_validate(content)
    markup = Markup(file.imagePath, path, [], file.imageWidth or 0, file.imageHeight or 0, file.partcount.group)
    markup.named_like_source = True
    markup.exhaustive = label_key(NOT_EXHAUSTIVE) not in {label_key(f) for f, on in (file.flags or {}).items() if on}
    for drawn in file.shapes:
        if shape := _shape(drawn, markup):
            if drawn.description and (count := _COUNT.search(drawn.description)):
                shape.count = stated_count(count[1])
            shape.score = 1.0 if drawn.score is None else drawn.score
            markup.shapes.append(shape.grouped(drawn.group_id))
        else:
            doubts.add(Doubt.OTHER_SHAPE, f"{path.name}: {drawn.shape_type} {drawn.label!r}")
    return Document([markup], part_names={label_key(name): part for name, part in file.partcount.parts.items()})


def _shape(drawn: _Shape, markup: Markup) -> Shape | None:
    label, points = drawn.label, drawn.points
    match drawn.shape_type:
        case "point" | "points":
            return Shape(label, dots=points)
        case "rectangle":  # two corners, or four from LabelMe's offshoots
            return Shape(label, polygon(label, points).box)
        case "polygon" | "oriented_rectangle" | None:
            return polygon(label, points)
        case "circle":
            radius = math.dist(points[0], points[-1])
            return ellipse(label, points[0], (radius, radius))
        case "mask":
            try:
                patch = np.asarray(Image.open(io.BytesIO(base64.b64decode(drawn.mask or "")), formats=["PNG"]))
            except (OSError, SyntaxError, ValueError, Image.DecompressionBombError) as error:
                raise ValueError(f"the mask of a shape {label!r} is damaged") from error
            left, top = map(round, points[0])
            return mask_shape(label, np.atleast_3d(patch).any(axis=2), left, top, markup.width, markup.height)
    return None


def write(photo: Photo, categories: list[Category], folder: Path) -> bytes:
    """The photo's file, which is to lie in `folder`."""
    shapes = [
        shape
        for group, obj in enumerate(photo.objects, 1)
        for shape in _object_shapes(obj, categories[obj.category], group)
    ]
    shapes += [_drawn(STRAY_LABEL, "point", dot, None) for dot in photo.stray_parts]
    content = {
        "version": "5.4.0",
        "flags": {NOT_EXHAUSTIVE: not photo.exhaustive},
        "shapes": shapes,
        "imagePath": relative_name(photo.path, folder),
        "imageData": None,
        "imageHeight": photo.height,
        "imageWidth": photo.width,
        "partcount": {"group": photo.group, "parts": {c.name: c.part for c in categories if c.part}},
    }
    return json.dumps(content).encode()


def _object_shapes(obj: Object, category: Category, group: int) -> Iterator[dict[str, Any]]:
    count = "" if obj.count_without_dots is None else f"count={obj.count_without_dots}"
    areas = _areas(obj, category.name, group)
    yield next(areas) | {"description": count, "score": round(obj.score, 4)}
    yield from areas
    yield from (_drawn(category.part_label, "point", dot, group) for dot in ([] if obj.parts is None else obj.parts))


def _areas(obj: Object, label: str, group: int) -> Iterator[dict[str, Any]]:
    if needs_own_box(obj.box, obj.outline):
        yield _drawn(label, "rectangle", obj.box, group)
    if isinstance(obj.outline, list):
        yield from (_drawn(label, "polygon", corners, group) for corners in obj.outline)
    elif obj.outline:
        patch, left, top = mask_patch(obj.outline)
        if patch.size:
            Image.fromarray(patch.astype(np.uint8)).save(png := io.BytesIO(), "PNG")
            corners = [left, top, left + patch.shape[1] - 1, top + patch.shape[0] - 1]  # both are inside the mask
            yield _drawn(label, "mask", corners, group) | {"mask": base64.b64encode(png.getvalue()).decode()}


def _drawn(label: str, kind: str, coordinates: Any, group: int | None) -> dict[str, Any]:
    points = np.asarray(coordinates, float).reshape(-1, 2).round(2).tolist()
    return {"label": label, "points": points, "group_id": group, "shape_type": kind, "flags": {}}
