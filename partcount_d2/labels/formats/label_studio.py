"""Label Studio's JSON export. Coordinates are percent of the photo's size."""

from collections import defaultdict
from collections.abc import Hashable
from pathlib import Path
from typing import Any
from urllib.parse import parse_qs, unquote, urlsplit

from pydantic import BaseModel, FiniteFloat, TypeAdapter

from ...photos import PHOTO_SUFFIXES
from ..doubts import Doubt, Doubts
from ..markup import Document, Markup, Shape, ellipse, label_key, number, polygon, stated_count, turned_rectangle


class _Result(BaseModel):
    type: str
    id: str | int | None = None
    parentID: str | int | None = None
    from_id: str | int | None = None
    to_id: str | int | None = None
    from_name: str = ""
    original_width: FiniteFloat = 0
    original_height: FiniteFloat = 0
    value: dict[str, Any] = {}


class _Annotation(BaseModel):
    result: list[_Result]
    was_cancelled: bool | None = False
    ground_truth: bool | None = False
    updated_at: str | None = None


class _Task(BaseModel):
    data: dict[str, Any]
    annotations: list[_Annotation] = []


def recognises(content: Any) -> bool:
    first = content[0] if isinstance(content, list) and content else content
    return isinstance(first, dict) and ({"data", "annotations"} <= first.keys() or "annotation_id" in first)


def read(path: Path, content: Any, doubts: Doubts) -> Document:
    tasks = content if isinstance(content, list) else [content]
    if "data" not in tasks[0]:
        raise ValueError("is Label Studio's JSON-MIN, which lacks the links between shapes. Export as JSON")
    markups = []
    for task in TypeAdapter(list[_Task]).validate_python(tasks):
        markup = Markup(_photo_name(task.data), path)
        done = [annotation for annotation in task.annotations if not annotation.was_cancelled]
        if not done:
            doubts.add(Doubt.UNLABELLED_TASK, markup.name)
            continue
        doubts.add(Doubt.OTHER_ANNOTATION, markup.name, len(done) - 1)
        chosen = max(
            reversed(done), key=lambda annotation: (bool(annotation.ground_truth), annotation.updated_at or "")
        )
        try:
            _read_results(chosen.result, markup, doubts)
        except (TypeError, ValueError) as error:
            raise ValueError(f"{markup.name}: {error}") from error
        markups.append(markup)
    return Document(markups)


def _photo_name(data: dict[str, Any]) -> str:
    """The project's config names the key. Its value is an upload's path, a URL, or /data/local-files/?d=PATH."""
    for address in (value for value in (data.get("image"), *data.values()) if isinstance(value, str)):
        parts = urlsplit(address.replace("#", "%23"))
        name = parse_qs(parts.query.replace("+", "%2B")).get("d", [unquote(parts.path)])[0]
        if Path(name).suffix.lower() in PHOTO_SUFFIXES:
            return name
    raise ValueError(f"a task's data names no photo; it has the keys {list(data)}")


def _read_results(results: list[_Result], markup: Markup, doubts: Doubts) -> None:
    """A region's shape, its label and its count may be separate results with one id."""
    regions: dict[Hashable, list[_Result]] = defaultdict(list)
    related: dict[Hashable, list[Hashable]] = defaultdict(list)
    for index, result in enumerate(results):
        if result.type == "relation":
            related[result.from_id].append(result.to_id)
            related[result.to_id].append(result.from_id)
        else:
            regions[(index,) if result.id is None else result.id].append(result)
    for key, (first, *others) in regions.items():
        value = {name: item for result in (*others, first) for name, item in result.value.items()}
        label = next((str(item[0]) for name, item in value.items() if name.endswith("labels") and item), "")
        if not value.keys() & {"x", "points", "rle", "vertices", "imageDataURL"}:
            continue  # said of the whole photo
        if shape := _shape(label, value, first.original_width, first.original_height):
            markup.width, markup.height = round(first.original_width), round(first.original_height)
            for result in (first, *others):
                if label_key(result.from_name) == "count":
                    shape.count = stated_count(result.value.get("number", "".join(result.value.get("text", []))))
            shape.key, shape.links = key, (first.parentID,) if first.parentID else tuple(related[key])
            markup.shapes.append(shape)
        else:
            doubts.add(Doubt.OTHER_SHAPE, f"{markup.name}: {first.type} {label!r}")


def _shape(label: str, value: dict[str, Any], width: float, height: float) -> Shape | None:
    if not value.keys() & {"x", "points"}:
        return None
    if min(width, height) <= 0:
        raise ValueError("a shape lacks original_width or original_height")

    def pixels(x: Any, y: Any) -> tuple[float, float]:
        return round(number(x) * width / 100, 4), round(number(y) * height / 100, 4)

    if "points" in value:
        return polygon(label, [pixels(x, y) for x, y in value["points"]])
    (x, y), degrees = pixels(value["x"], value.get("y")), number(value.get("rotation") or 0)
    if "radiusX" in value:
        return ellipse(label, (x, y), pixels(value["radiusX"], value.get("radiusY")), degrees)
    if "height" in value:  # a keypoint has a width too: that of its marker
        across, down = pixels(value.get("width"), value["height"])
        return turned_rectangle(label, (x, y, x + across, y + down), degrees, (x, y))
    return Shape(label, dots=[(x, y)])
