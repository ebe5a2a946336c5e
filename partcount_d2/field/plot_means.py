"""Each plot's mean parts per object, class by class."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np

from .bootstrap import margin_of_error
from .estimators import estimate
from .settings import Settings

_DEFAULT = Settings()


@dataclass(frozen=True)
class CountedObject:
    """What plot means need of a row of objects.csv."""

    photo: str
    category: str  # the class's name
    count: float | None  # visible parts; None from a model that only outlines
    score: float = 1.0
    at_edge: bool = False
    actual: float | None = None  # from a calibration


@dataclass(frozen=True)
class PlotMean:
    """One class in one plot. A figure that the data cannot give is None."""

    group: str
    category: str
    photos: int
    objects: int  # those that the frame cuts too, although they stay out of the mean
    mean: float | None
    low: float | None  # of the 95% interval
    high: float | None
    calibrated: bool  # the mean is of actual counts, not visible ones

    @property
    def objects_per_photo(self) -> float | None:
        return self.objects / self.photos if self.photos else None


def plot_means(
    objects: Iterable[CountedObject],
    group_of: Mapping[str, str],
    settings: Settings = _DEFAULT,
    more_groups: Iterable[str] = (),
) -> list[PlotMean]:
    """A row for each class in each group. A class whose objects all have an `actual` count is averaged on that.

    Args:
        group_of: the group of every photo that was counted, those without objects too.
        more_groups: groups that get a row even with no such photo, as when all of theirs failed.
    """
    members, calibrated = defaultdict(list), dict[str, bool]()
    for obj in objects:
        calibrated[obj.category] = calibrated.get(obj.category, True) and obj.actual is not None
        if obj.score >= settings.min_score:
            members[group_of[obj.photo], obj.category].append(obj)
    photos, rows = Counter(group_of.values()), []
    for group in sorted({*photos, *more_groups}, key=_natural_order):
        for category, actual in sorted(calibrated.items()) or [("", False)]:
            found = members[group, category]
            whole = [obj for obj in found if not obj.at_edge and obj.count is not None]
            figures = _mean_and_interval(whole, actual, settings)
            rows.append(PlotMean(group, category, photos[group], len(found), *figures, actual))
    return rows


def _mean_and_interval(
    objects: list[CountedObject], actual: bool, settings: Settings
) -> tuple[float | None, float | None, float | None]:
    if not objects:
        return None, None, None
    counts = np.array([obj.actual if actual else obj.count for obj in objects], dtype=float)
    scores = np.array([obj.score for obj in objects], dtype=float)
    mean = estimate(counts, scores, settings)
    margin = margin_of_error(counts, scores, [obj.photo for obj in objects], settings)
    return (mean, None, None) if margin is None else (mean, max(0.0, mean - margin), mean + margin)


def _natural_order(name: str) -> tuple[str, str]:
    """plot2 comes before plot10."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), name.casefold()), name
