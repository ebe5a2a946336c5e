"""YOLO: a text file per photo, with a line per object, in shares of the photo's size."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import yaml

from ...errors import InputError
from ...user_text import read_text
from ..markup import Document, Markup, Shape, labelled_keypoints, number, polygon, rectangle

NAME_LISTS = ("classes.txt", "obj.names", "classes.names")
_LINE = re.compile(r"\d+(\.0*)?(\s+[-+.,\deE]+){4,}")
# A box may stick out of its photo, but no share is this large: it would be pixels.
_LARGEST_SHARE = 2


def recognises(text: str) -> bool:
    """An empty file is a photo without objects."""
    first = next(_lines(text), None)
    return first is None or bool(_LINE.fullmatch(first[1]))


def _lines(text: str) -> Iterator[tuple[int, str]]:
    stripped = (line.strip("\x1a \t\u00a0") for line in text.splitlines())
    return ((index, line) for index, line in enumerate(stripped, 1) if line and not line.startswith("#"))


@dataclass
class Dataset:
    names: dict[int, str] = field(default_factory=dict)
    keypoint_size: int = 0  # 2 or 3 numbers, where it is stated: keypoints can look just like a polygon's corners


def find_dataset(folder: Path) -> Dataset:
    """From the nearest list of names, in the folder or up to two above it (as for labels/train/)."""
    for place in (folder.absolute(), *folder.absolute().parents[:2]):
        for path in sorted(place.glob("*.y*ml"), key=lambda path: (path.stem != "data", path)):
            if re.search(r"^\W?names\W?\s*:", text := read_text(path), re.MULTILINE):
                return _from_yaml(path, text)
        for path in sorted(place.glob("[cCoO]*")):
            if path.name.lower() in NAME_LISTS and path.is_file():
                return Dataset(dict(enumerate(line for _, line in _lines(read_text(path)))))
    return Dataset()


def _from_yaml(path: Path, text: str) -> Dataset:
    try:
        content = yaml.load(text, yaml.BaseLoader)  # all as text: a class may be named "no"
        pairs = enumerate(content["names"]) if isinstance(content["names"], list) else content["names"].items()
        names = {int(index): name for index, name in pairs if isinstance(name, str)}
        return Dataset(names, int(content.get("kpt_shape", [0, 0])[1]))
    except (yaml.YAMLError, AttributeError, LookupError, RecursionError, TypeError, ValueError) as error:
        raise InputError(f"{path}: its `names` or `kpt_shape` cannot be read: {error}") from error


def read(path: Path, text: str, dataset: Dataset) -> Document:
    markup, names = Markup(path.stem, path, named_like_source=True, relative=True), dataset.names
    for index, line in _lines(text):
        try:
            category, *values = map(number, line.replace(",", ".").split())
            if not category.is_integer() or (names and category not in names):
                raise ValueError(f"the list of class names has no number {category:g}")
            markup.shapes.append(_shape(names.get(int(category), f"{category:g}"), values, dataset.keypoint_size))
        except ValueError as error:
            raise ValueError(f"line {index}: {error}") from error
    return Document([markup])


def _shape(label: str, values: list[float], keypoint_size: int) -> Shape:
    if len(values) < 4:
        raise ValueError("a line needs a class and four numbers: centre x, centre y, width, height")
    if max(map(abs, values)) > _LARGEST_SHARE:
        raise ValueError("YOLO's coordinates are shares of the photo's size, from 0 to 1, and not pixels")
    x, y, width, height, *rest = values
    shape = rectangle(label, x - width / 2, y - height / 2, x + width / 2, y + height / 2)
    if len(rest) == 1:
        shape.score = rest[0]
    elif keypoint_size == 2:
        shape.dots = [dot for dot in zip(rest[::2], rest[1::2], strict=True) if min(dot) >= 0 and any(dot)] or None
    elif keypoint_size == 3 or (len(rest) % 3 == 0 and set(rest[2::3]) <= {0, 1, 2}):
        shape.dots = labelled_keypoints(rest) or None
    elif len(values) % 2 == 0:
        shape = polygon(label, list(zip(values[::2], values[1::2], strict=True)))
    else:
        raise ValueError(f"{len(values)} numbers are neither a box, a polygon, nor a box with keypoints")
    return shape
