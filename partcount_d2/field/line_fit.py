"""Fits actual = a * visible + b, and scores it with each bunch left out in turn (the paper's section 3.2)."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from math import isnan
from pathlib import Path

import numpy as np

from ..errors import InputError
from ..metrics.counts import count_errors
from .calibration import Calibration, Line
from .notes import Note, note_all

# Two give a line, and the third tests it.
_MIN_BUNCHES = 3


@dataclass(frozen=True)
class View:
    """One object in one photo."""

    visible: float
    actual: float
    bunch: Hashable  # the same for all views of one object


def fit_calibration(views: Mapping[str, Sequence[View]], source: Path, note: Note) -> Calibration:
    """A line for each class that has the views for one. `source` is the table of hand counts, for messages."""
    reasons = {name: reason for name in views if (reason := _why_no_line(views[name]))}
    problems = [f"{name}: {reason}" for name, reason in reasons.items()]
    if len(reasons) == len(views):
        raise InputError(f"{source}: {'; '.join(problems)}. Count more objects by hand.")
    note_all(note, "These classes stay uncalibrated", problems)
    lines = {name: fit_line(views[name]) for name in sorted(views) if name not in reasons}
    useless = [name for name, line in lines.items() if line.slope <= 0 or (line.one_minus_fvu or 0) <= 0]
    note_all(note, f"Visible counts do not predict the hand counts of {source}. Check its object numbers for", useless)
    return Calibration(classes=lines)


def _why_no_line(views: Sequence[View]) -> str | None:
    bunches = len({view.bunch for view in views})
    if bunches < _MIN_BUNCHES:
        return f"a line needs hand counts of at least {_MIN_BUNCHES} different objects, and there are {bunches}"
    if len({view.visible for view in views}) == 1:
        return f"all show {views[0].visible:g} parts, and a line needs small objects and large ones"
    return None


def fit_line(views: Sequence[View]) -> Line:
    visible, actual = np.array([(view.visible, view.actual) for view in views], dtype=float).T
    indices: dict[Hashable, int] = {}
    bunch = np.array([indices.setdefault(view.bunch, len(indices)) for view in views])
    # Least squares needs only these sums, so leaving a bunch out is a subtraction and no new fit.
    centre = visible.mean()
    x = visible - centre
    sums = np.stack([np.bincount(bunch, term) for term in (np.ones(len(x)), x, actual, x * x, x * actual)])
    total = sums.sum(1, keepdims=True)
    slopes, levels = _least_squares(total - sums)
    errors = count_errors((slopes[bunch] * x + levels[bunch]).clip(0), actual)
    (slope,), (level,) = _least_squares(total)
    return Line(
        slope=slope,
        intercept=level - slope * centre,
        views=len(views),
        bunches=len(indices),
        visible_range=(visible.min(), visible.max()),
        mrd_percent=None if isnan(errors["MRD"]) else errors["MRD"],
        one_minus_fvu=None if isnan(errors["1-FVU"]) else errors["1-FVU"],
    )


def _least_squares(sums: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A slope and an intercept for each column of sums. Where all x are equal, the line is flat."""
    x, y, xx, xy = sums[1:] / sums[0]
    spread = xx - x * x
    slope = np.divide(xy - x * y, spread, out=np.zeros(len(x)), where=spread > 1e-9 * (1 + xx))
    return slope, y - slope * x
