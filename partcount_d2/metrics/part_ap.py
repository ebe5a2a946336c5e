"""Average precision of the dots, over matched objects."""

from collections.abc import Callable
from math import nan

import numpy as np
from scipy.spatial.distance import cdist

from ..labels.model import Object
from ..labels.spacing import dot_spacing
from .box_ap import best_precisions
from .matching import match_greedily

_Distances = Callable[[np.ndarray, np.ndarray, Object], np.ndarray]


def part_ap(pairs: list[tuple[Object, Object]]) -> dict[str, float]:
    """From (predicted, true) objects: AP in percent at the paper's radius, and at a strict one."""
    return {"AP": _average_precision(pairs, _in_paper_radii), "AP_strict": _average_precision(pairs, _in_strict_radii)}


def _in_paper_radii(dots: np.ndarray, true_dots: np.ndarray, obj: Object) -> np.ndarray:
    """The paper's radius is a tenth of the side of the square that the box is stretched to."""
    x1, y1, x2, y2 = obj.box
    radii = np.array([x2 - x1, y2 - y1]) / 10
    return cdist(dots / radii, true_dots / radii)


def _in_strict_radii(dots: np.ndarray, true_dots: np.ndarray, obj: Object) -> np.ndarray:
    """The strict radius is half the median distance between neighbouring true dots."""
    if len(true_dots) < 2:
        return _in_paper_radii(dots, true_dots, obj)
    return cdist(dots, true_dots) / max(dot_spacing(true_dots) / 2, 1e-9)


def _average_precision(pairs: list[tuple[Object, Object]], distances: _Distances) -> float:
    scores, hits, true_dots = [], [], 0
    for predicted, true in pairs:
        if predicted.parts is None or predicted.part_scores is None or true.parts is None:
            continue
        order = np.argsort(-predicted.part_scores, kind="stable")
        hits.append(match_greedily(-distances(predicted.parts[order], true.parts, predicted), -1) >= 0)
        scores.append(predicted.part_scores[order])
        true_dots += len(true.parts)
    if not true_dots:
        return nan
    ranked = np.concatenate(hits)[np.argsort(-np.concatenate(scores), kind="stable")]
    return 100 * float(best_precisions(ranked)[ranked].sum()) / true_dots
