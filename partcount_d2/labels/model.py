"""Labels and predictions in memory. Coordinates are pixels of the photo as a viewer shows it."""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np


@dataclass(frozen=True)
class Category:
    name: str
    part: str | None = None


@dataclass
class Object:
    """One labelled or predicted object. `count` is None where its parts were not counted."""

    box: tuple[float, float, float, float]  # x1, y1, x2, y2
    category: int = 0  # index into the categories
    count: int | None = None
    parts: np.ndarray | None = None  # (count, 2) dots as x, y
    score: float = 1.0
    part_scores: np.ndarray | None = None  # (count,)
    variance: float | None = None  # the counter's own estimate of its squared error
    interval: tuple[int, int] | None = None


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


def boxes_of(objects: list[Object]) -> np.ndarray:
    return np.array([obj.box for obj in objects], dtype=np.float64).reshape(-1, 4)
