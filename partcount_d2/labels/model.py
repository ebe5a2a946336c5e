"""Labels and predictions in memory. Coordinates are pixels of the photo as a viewer shows it."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from .doubts import Doubts

Box = tuple[float, float, float, float]  # x1, y1, x2, y2
Outline = list[list[float]] | dict[str, Any]  # as COCO's `segmentation`: polygons, or a compressed mask
UNNAMED_PART = "part"


@dataclass(frozen=True)
class Category:
    name: str
    part: str | None = None

    @property
    def part_label(self) -> str:
        return self.part or UNNAMED_PART


@dataclass
class Object:
    """One labelled or predicted object. `count` is None where its parts were not counted."""

    box: Box
    category: int = 0  # index into the categories
    count: int | None = None
    parts: np.ndarray | None = None  # (count, 2) dots as x, y
    score: float = 1.0
    part_scores: np.ndarray | None = None  # (count,)
    variance: float | None = None  # the counter's own estimate of its squared error
    interval: tuple[int, int] | None = None
    outline: Outline | None = None

    @property
    def count_without_dots(self) -> int | None:
        """The count, where no dot shows it: zero, or a count alone."""
        return self.count if self.parts is None or not len(self.parts) else None


@dataclass
class Photo:
    path: Path
    width: int
    height: int
    objects: list[Object] = field(default_factory=list)
    group: str = ""
    exhaustive: bool = True  # False where some objects have no box
    stray_parts: np.ndarray = field(default_factory=lambda: np.zeros((0, 2)))
    id: int | str | None = None  # in the file that it came from

    @property
    def total_parts(self) -> int:
        return sum(obj.count or 0 for obj in self.objects)


@dataclass
class Labels:
    categories: list[Category]
    photos: list[Photo]
    category_ids: list[int | str] = field(default_factory=list)  # in the file that they came from
    doubts: Doubts = field(default_factory=Doubts)  # what reading them left out or had to decide


def boxes_of(objects: list[Object]) -> np.ndarray:
    return np.array([obj.box for obj in objects], dtype=np.float64).reshape(-1, 4)


def classes_of(objects: list[Object]) -> np.ndarray:
    return np.array([obj.category for obj in objects], dtype=int)
