"""CVAT for images 1.1. CVAT keeps only the attributes that a task's labels declare, and rewrites `meta`."""

import json
from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement, indent, tostring

import numpy as np

from ..doubts import Doubt, Doubts
from ..markup import (
    NOT_EXHAUSTIVE,
    STRAY_LABEL,
    Document,
    Markup,
    Point,
    Shape,
    ellipse,
    label_key,
    number,
    polygon,
    stated_count,
    turned_rectangle,
)
from ..model import Category, Labels, Object, Photo
from ..outlines import mask_patch, mask_shape, needs_own_box, require_mask_size
from ..to_coco import relative_name

TASK_LABELS = ".task-labels.json"  # the suffix of the file that `task_labels` fills
_GROUP_TAG = "group"


def recognises(root: Element) -> bool:
    return root.tag == "annotations"


def read(path: Path, root: Element, doubts: Doubts) -> Document:
    if root.find("track") is not None:
        raise ValueError('holds video tracks. Export it from CVAT as "CVAT for images"')
    folder, document = root.findtext("meta/partcount_photos", "").strip(), Document([])
    for image in root.iterfind("image"):
        name = "/".join(filter(None, [image.get("subset"), image.attrib.get("name")]))
        try:
            if not image.get("name"):
                raise ValueError("an image has no name")
            width, height = (int(number(image.get(side, 0))) for side in ("width", "height"))
            markup = Markup(name, path, [], width, height, folder=folder)
            for element in image:
                _read_element(element, markup, document, doubts)
        except ValueError as error:
            raise ValueError(f"{name}: {error}") from error
        document.markups.append(markup)
    return document


def _read_element(element: Element, markup: Markup, document: Document, doubts: Doubts) -> None:
    label = element.get("label", "")
    attributes = {label_key(a.get("name", "")): a.text or "" for a in element if a.tag == "attribute"}
    if element.tag == "tag":
        if label_key(label) == label_key(NOT_EXHAUSTIVE):
            markup.exhaustive = False
        elif label_key(label) == _GROUP_TAG:
            markup.group = attributes.get("name", "")
    elif shape := _shape(element, label, markup):
        if attributes:
            shape.count, shape.score = stated_count(attributes.get("count")), number(attributes.get("score") or 1)
            if part := attributes.get("part"):
                document.part_names[label_key(label)] = part
        group = element.get("group_id", "0").strip()
        markup.shapes.append(shape.grouped(None if group in ("", "0") else group))
    else:
        doubts.add(Doubt.OTHER_SHAPE, f"{markup.name}: {element.tag} {label!r}")


def _shape(element: Element, label: str, markup: Markup) -> Shape | None:
    def values(*names: str) -> Iterator[float]:
        return (number(element.get(name)) for name in names)

    match element.tag:
        case "points":
            return Shape(label, dots=_points(element))
        case "box":
            x1, y1, x2, y2 = values("xtl", "ytl", "xbr", "ybr")
            centre = (x1 + x2) / 2, (y1 + y2) / 2
            return turned_rectangle(label, (x1, y1, x2, y2), number(element.get("rotation", 0)), centre)
        case "polygon":
            return polygon(label, _points(element))
        case "ellipse":
            x, y, x_radius, y_radius = values("cx", "cy", "rx", "ry")
            return ellipse(label, (x, y), (x_radius, y_radius), number(element.get("rotation", 0)))
        case "skeleton":
            shown = [point for point in element.iterfind("points") if point.get("outside") != "1"]
            return Shape(label, dots=[dot for point in shown for dot in _points(point)])
        case "mask":
            left, top, width, height = map(int, values("left", "top", "width", "height"))
            runs = [int(number(run)) for run in element.get("rle", "").split(",")]  # along rows, background first
            require_mask_size(width, height)
            if sum(runs) != width * height or min(runs) < 0:
                raise ValueError(f"a mask's runs do not add up to {width}x{height} pixels")
            patch = np.repeat(np.arange(len(runs)) % 2 == 1, runs).reshape(height, width)
            return mask_shape(label, patch, left, top, markup.width, markup.height)
    return None


def _points(element: Element) -> list[Point]:
    pairs = (pair.partition(",") for pair in element.get("points", "").rstrip("; ").split(";"))
    return [(number(x), number(y)) for x, _, y in pairs]


def write(labels: Labels, photo_folder: Path, folder: Path) -> bytes:
    """The file that is to lie in `folder`. It names photos as they are in `photo_folder`, which CVAT is given."""
    root = Element("annotations")
    SubElement(root, "version").text = "1.1"
    SubElement(SubElement(root, "meta"), "partcount_photos").text = relative_name(photo_folder, folder)
    named = sorted(((relative_name(photo.path, photo_folder), photo) for photo in labels.photos), key=lambda p: p[0])
    for frame, (name, photo) in enumerate(named):
        image = SubElement(root, "image", id=str(frame), name=name, width=str(photo.width), height=str(photo.height))
        _write_photo(image, photo, labels.categories)
    indent(root)
    return tostring(root, encoding="utf-8", xml_declaration=True)


def _write_photo(image: Element, photo: Photo, categories: list[Category]) -> None:
    for group, obj in enumerate(photo.objects, 1):
        category = categories[obj.category]
        corners = dict(zip(("xtl", "ytl", "xbr", "ybr"), (f"{side:.2f}" for side in obj.box), strict=True))
        first = len(image)
        if needs_own_box(obj.box, obj.outline):
            _add_shape(image, "box", category.name, group, corners)
        _write_outline(image, obj, category.name, group)
        for name, value in ("count", obj.count_without_dots), ("score", round(obj.score, 4)), ("part", category.part):
            SubElement(image[first], "attribute", name=name).text = "" if value is None else str(value)
        if obj.parts is not None and len(obj.parts):
            _add_shape(image, "points", category.part_label, group, {"points": _joined(obj.parts)})
    if len(photo.stray_parts):
        _add_shape(image, "points", STRAY_LABEL, 0, {"points": _joined(photo.stray_parts)})
    if not photo.exhaustive:
        SubElement(image, "tag", label=NOT_EXHAUSTIVE)
    if photo.group:
        SubElement(SubElement(image, "tag", label=_GROUP_TAG), "attribute", name="name").text = photo.group


def _write_outline(image: Element, obj: Object, label: str, group: int) -> None:
    if isinstance(obj.outline, list):
        for corners in obj.outline:
            _add_shape(image, "polygon", label, group, {"points": _joined(np.reshape(corners, (-1, 2)))})
    elif obj.outline:
        patch, left, top = mask_patch(obj.outline)
        runs = np.diff(np.r_[0, np.flatnonzero(np.diff(patch.ravel(), prepend=False)), patch.size])
        place = {"left": left, "top": top, "width": patch.shape[1], "height": patch.shape[0]}
        if patch.size:
            sides = {name: str(value) for name, value in place.items()}
            _add_shape(image, "mask", label, group, {"rle": ", ".join(map(str, runs))} | sides)


def _add_shape(image: Element, kind: str, label: str, group: int, geometry: dict[str, str]) -> Element:
    return SubElement(image, kind, {"label": label, "occluded": "0", **geometry, "group_id": str(group)})


def _joined(points: np.ndarray) -> str:
    return ";".join(f"{x:.2f},{y:.2f}" for x, y in points.tolist())


def task_labels(categories: list[Category]) -> bytes:
    """The labels that a CVAT task needs for our file, for its "Raw" editor."""
    labels: dict[str, dict[str, str]] = {category.part_label: {} for category in categories}
    labels |= {STRAY_LABEL: {}, NOT_EXHAUSTIVE: {}, _GROUP_TAG: {"name": ""}}
    labels |= {category.name: {"count": "", "score": "", "part": category.part or ""} for category in categories}
    content = [
        {
            "name": label,
            "type": "any",
            "attributes": [
                {"name": name, "input_type": "text", "mutable": False, "values": [value], "default_value": value}
                for name, value in attributes.items()
            ],
        }
        for label, attributes in labels.items()
    ]
    return json.dumps(content, indent=2, ensure_ascii=False).encode()
