"""The VGG Image Annotator, versions 1 and 2: its JSON export, its project file, and its CSV."""

import json
import math
from collections import Counter
from pathlib import Path
from typing import Any

from pydantic import BaseModel, TypeAdapter

from ...user_tables import read_table
from ..doubts import Doubt, Doubts
from ..markup import Document, Markup, Shape, ellipse, label_key, number, polygon, rectangle, stated_count

COLUMNS = ("filename", "region_shape_attributes", "region_attributes")
_PROJECT_KEY = "_via_img_metadata"
# VIA has no label field: users add attributes of their own.
_LABEL_ATTRIBUTES = ("label", "class", "category", "type", "name", "object")


class _Region(BaseModel):
    shape_attributes: dict[str, Any]
    region_attributes: dict[str, Any] = {}


class _Entry(BaseModel):
    filename: str
    regions: list[_Region] | dict[str, _Region]


def recognises(content: Any) -> bool:
    first = next(iter(_entries(content)), None)
    return isinstance(first, dict) and {"filename", "regions"} <= first.keys()


def _entries(content: Any) -> list[Any]:
    content = content.get(_PROJECT_KEY, content) if isinstance(content, dict) else content
    return list(content.values()) if isinstance(content, dict) else content if isinstance(content, list) else []


def read(path: Path, content: Any, doubts: Doubts) -> Document:
    entries = TypeAdapter(list[_Entry]).validate_python(_entries(content))
    photos = [(e.filename, list(e.regions.values()) if isinstance(e.regions, dict) else e.regions) for e in entries]
    return _document(path, photos, doubts)


def read_csv(path: Path, doubts: Doubts) -> Document:
    photos: dict[tuple[str, str], list[_Region]] = {}  # VIA tells namesakes apart by their size
    table = read_table(path, COLUMNS, ["file_size"]).reindex(columns=[*COLUMNS, "file_size"], fill_value="")
    for line, name, shape, attributes, size in table.itertuples():
        try:
            region = _Region(shape_attributes=json.loads(shape), region_attributes=json.loads(attributes or "{}"))
        except ValueError as error:
            raise ValueError(
                f"line {line}: a region is not as VIA writes it. Remove the line, or export again"
            ) from error
        photos.setdefault((name, size), []).extend([region] if region.shape_attributes else [])
    return _document(path, [(name, regions) for (name, _), regions in photos.items()], doubts)


def _document(path: Path, photos: list[tuple[str, list[_Region]]], doubts: Doubts) -> Document:
    filled = (name for _, regions in photos for r in regions for name, v in r.region_attributes.items() if _text(v))
    uses = Counter(map(label_key, filled))
    ranked = [*_LABEL_ATTRIBUTES, *(name for name, _ in uses.most_common() if name not in ("count", "group", "id"))]
    label_attribute = next((name for name in ranked if name in uses), "")
    markups = [Markup(name, path) for name, _ in photos]
    for markup, (_, regions) in zip(markups, photos, strict=True):
        for region in regions:
            attributes = {label_key(name): _text(value) for name, value in region.region_attributes.items()}
            label = attributes.get(label_attribute, "")
            try:
                if shape := _shape(label, region.shape_attributes):
                    shape.count = stated_count(attributes.get("count"))
                    markup.shapes.append(shape.grouped(attributes.get("group") or None))
                else:
                    doubts.add(Doubt.OTHER_SHAPE, f"{markup.name}: {region.shape_attributes.get('name')} {label!r}")
            except (TypeError, ValueError) as error:
                raise ValueError(f"{markup.name}: {error}") from error
    return Document(markups)


def _text(value: Any) -> str:
    if isinstance(value, dict):  # checkboxes
        return " ".join(sorted(option for option, ticked in value.items() if ticked))
    return "" if value is None else str(value).strip()


def _shape(label: str, drawn: dict[str, Any]) -> Shape | None:
    def pair(first: str, second: str) -> tuple[float, float]:
        return number(drawn.get(first)), number(drawn.get(second))

    match label_key(str(drawn.get("name"))):
        case "point":
            return Shape(label, dots=[pair("cx", "cy")])
        case "rect":
            (x, y), (width, height) = pair("x", "y"), pair("width", "height")
            return rectangle(label, x, y, x + width, y + height)
        case "circle":
            return ellipse(label, pair("cx", "cy"), pair("r", "r"))
        case "ellipse":
            return ellipse(label, pair("cx", "cy"), pair("rx", "ry"), math.degrees(number(drawn.get("theta", 0))))
        case "polygon":
            xs, ys = (map(number, drawn.get(name, [])) for name in ("all_points_x", "all_points_y"))
            return polygon(label, list(zip(xs, ys, strict=True)))
    return None
