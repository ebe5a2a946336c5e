"""What each format's reader returns: shapes on photos, before anyone knows which are objects and which parts."""

import math
import unicodedata
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

from .model import Box, Category, Outline

Point = tuple[float, float]

# How labelling tools carry what they have no field for.
STRAY_LABEL = "stray"
NOT_EXHAUSTIVE = "not exhaustive"
_ELLIPSE_CORNERS = 32


@dataclass(slots=True)
class Shape:
    """An area, which has a box, or else one dot or more."""

    label: str
    box: Box | None = None
    outline: Outline | None = None
    dots: Sequence[Point] | None = None  # an area's are its parts
    count: int | None = None
    score: float = 1.0
    key: Hashable = None  # what other shapes link to
    links: tuple[Hashable, ...] = ()  # the keys that this one links to

    def as_dots(self) -> Sequence[Point]:
        """What the shape stands for if it marks parts."""
        if self.box:
            return [((self.box[0] + self.box[2]) / 2, (self.box[1] + self.box[3]) / 2)]
        return self.dots or ()

    def grouped(self, group: Hashable) -> "Shape":
        if group is not None:
            self.key, self.links = group, (group,)
        return self


@dataclass
class Markup:
    """One photo's shapes."""

    name: str  # the photo, as the file names it
    source: Path  # the label file
    shapes: list[Shape] = field(default_factory=list)
    width: int = 0  # 0 where the file does not say
    height: int = 0
    group: str = ""
    exhaustive: bool = True
    id: int | str | None = None
    folder: str = ""  # where names start, seen from the label file
    named_like_source: bool = False  # the format has a file per photo, and names it after the photo
    relative: bool = False  # coordinates are shares of the photo's size


@dataclass
class Document:
    """One label file."""

    markups: list[Markup]
    classes: list[tuple[int | str, Category]] = field(default_factory=list)  # those that it declares, with their ids
    part_names: dict[str, str] = field(default_factory=dict)  # by the key of a class's label
    adds_dots: bool = False  # to the photos of other files, and lists none of its own


@cache
def label_key(label: str) -> str:
    """Labels that differ only in case or spaces are one label."""
    return "".join(unicodedata.normalize("NFKC", label).casefold().split())


def number(value: Any) -> float:
    try:
        if math.isfinite(result := float(value)):
            return result
    except (TypeError, ValueError):
        pass
    raise ValueError("a coordinate is missing" if value is None else f"{value!r} is not a number")


def stated_count(value: object) -> int | None:
    """The count that a user typed into an attribute."""
    text = "" if value is None else str(value).strip().removesuffix(".0")
    if text and not text.isdecimal():
        raise ValueError(f"the count {value!r} is not a whole number. Leave it empty for an object not counted")
    return int(text) if text else None


def rectangle(label: str, x1: float, y1: float, x2: float, y2: float) -> Shape:
    return Shape(label, (min(x1, x2), min(y1, y2), max(x1, x2), max(y1, y2)))


def polygon(label: str, points: Sequence[Point]) -> Shape:
    if not points:
        raise ValueError("a polygon has no points")
    xs, ys = zip(*points, strict=True)
    outline = [[value for point in points for value in point]] if len(points) > 2 else None
    return Shape(label, (min(xs), min(ys), max(xs), max(ys)), outline)


def turned_rectangle(label: str, box: Box, degrees: float, pivot: Point) -> Shape:
    x1, y1, x2, y2 = box
    if not degrees % 360:
        return rectangle(label, *box)
    return polygon(label, _turned([(x1, y1), (x2, y1), (x2, y2), (x1, y2)], degrees, pivot))


def ellipse(label: str, centre: Point, radii: Point, degrees: float = 0) -> Shape:
    angles = [math.tau * corner / _ELLIPSE_CORNERS for corner in range(_ELLIPSE_CORNERS)]
    points = [(centre[0] + radii[0] * math.cos(angle), centre[1] + radii[1] * math.sin(angle)) for angle in angles]
    return polygon(label, _turned(points, degrees, centre))


def _turned(points: list[Point], degrees: float, pivot: Point) -> list[Point]:
    """Clockwise on the screen, as all the tools have it."""
    turn, centre = complex(math.cos(math.radians(degrees)), math.sin(math.radians(degrees))), complex(*pivot)
    moved = [(complex(*point) - centre) * turn + centre for point in points]
    return [(round(point.real, 4), round(point.imag, 4)) for point in moved]


def labelled_keypoints(values: Sequence[float]) -> list[Point]:
    """From triples of x, y and a flag, which is 0 for a keypoint that was not placed, or else a model's score."""
    if len(values) % 3:
        raise ValueError("keypoints must come as x, y, visibility")
    return [(x, y) for x, y, flag in zip(values[::3], values[1::3], values[2::3], strict=True) if flag >= 0.5]
