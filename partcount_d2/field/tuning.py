"""Searches the softening and the threshold on labelled plots, as the paper's section 3.3.2 does."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from math import inf

import numpy as np

from .estimators import estimate
from .plot_means import CountedObject
from .settings import Method, Settings

# Of settings that do equally well the first wins: the one that keeps most, and changes least.
_THRESHOLDS = [step / 20 for step in range(20)]
_BETAS = [1.0, 0.8, 0.6, 0.4, 0.3, 0.2, 0.1]
# A threshold must keep this share of a plot's labelled objects: the few surest can hit its mean by luck.
_LEAST_KEPT = 0.25


@dataclass
class LabelledPlot:
    """One class in one plot, without the objects that the frame cuts."""

    group: str
    counts: np.ndarray
    scores: np.ndarray
    true_counts: np.ndarray

    def error(self, settings: Settings) -> float:
        """Of the estimated mean, as a signed share of the true one. Infinite if no detection is kept."""
        kept = self.scores >= settings.min_score
        if not kept.any():
            return inf
        return estimate(self.counts[kept], self.scores[kept], settings) / float(self.true_counts.mean()) - 1


def pair_plots(
    found: Iterable[CountedObject], true: Sequence[CountedObject], group_of: Mapping[str, str]
) -> list[LabelledPlot]:
    """Sets the labelled counts beside the detections of their class in the same photos."""
    labelled = {(obj.photo, obj.category) for obj in true}
    members: dict[tuple[str, str], tuple[list[CountedObject], list[CountedObject]]] = defaultdict(lambda: ([], []))
    for side, objects in enumerate((found, true)):
        for obj in objects:
            if not obj.at_edge and obj.count is not None and (obj.photo, obj.category) in labelled:
                members[group_of[obj.photo], obj.category][side].append(obj)
    return [
        LabelledPlot(
            group,
            np.array([obj.count for obj in detections], dtype=float),
            np.array([obj.score for obj in detections], dtype=float),
            np.array([obj.count for obj in labels], dtype=float),
        )
        for (group, _), (detections, labels) in sorted(members.items())
        if detections and any(obj.count for obj in labels)
    ]


def mean_error(plots: Sequence[LabelledPlot], settings: Settings) -> float:
    return float(np.mean([abs(plot.error(settings)) for plot in plots]))


def tune(
    plots: Sequence[LabelledPlot], method: Method, beta: float | None = None, min_score: float | None = None
) -> Settings:
    """The settings of least mean error. A `beta` or `min_score` that is given stays fixed."""
    betas = [beta] if beta is not None else _BETAS if method.uses_scores else _BETAS[:1]
    thresholds = [t for t in _THRESHOLDS if _keeps_enough(plots, t)] if min_score is None else [min_score]
    grid = [Settings(method, b, t) for t in thresholds for b in betas]
    return min(grid, key=lambda settings: round(mean_error(plots, settings), 9))


def _keeps_enough(plots: Sequence[LabelledPlot], threshold: float) -> bool:
    return all(
        (plot.scores >= threshold).sum() >= min(len(plot.scores), _LEAST_KEPT * len(plot.true_counts)) for plot in plots
    )


def describe_tuning(plots: Sequence[LabelledPlot], untuned: Settings, tuned: Settings) -> str:
    groups = ", ".join(dict.fromkeys(plot.group or "the top folder" for plot in plots))
    errors = [mean_error(plots, settings) for settings in (tuned, untuned)]
    after, before = (f"{error:.1%}" if error < inf else "n/a" for error in errors)
    return (
        f"Tuned on {sum(len(plot.true_counts) for plot in plots)} labelled objects in {groups}: {tuned}\n"
        f"The mean's error there is {after}; untuned it was {before}. Expect more on other plots."
    )
