"""Chooses the weakest detection that a model counts."""

import numpy as np

from ..metrics.summary import Outcome

LOWEST_THRESHOLD = 0.2
_THRESHOLDS = np.arange(round(100 * LOWEST_THRESHOLD), 91) / 100
# A few photos cannot tell apart thresholds whose F1 is this close.
_AS_GOOD = 0.02


def choose_threshold(outcomes: list[Outcome], default: float) -> float:
    """The middle of the thresholds with nearly the best F1. `default` if the photos cannot judge false detections.

    `outcomes` are counted at LOWEST_THRESHOLD. Counting drops repeats, which would otherwise push the choice up.
    """
    judged = [outcome for outcome in outcomes if outcome.truth.exhaustive]
    found = np.array([obj.score for outcome in judged for obj in outcome.objects])
    # Matching goes best first, so a higher threshold changes no match above it.
    right = np.array([obj.score for outcome in judged for obj, _ in outcome.matches()])
    if not (right >= _THRESHOLDS[0]).any():
        return default
    true = sum(len(outcome.truth.objects) for outcome in judged)
    f1 = np.array([2 * (right >= at).sum() / (true + (found >= at).sum()) for at in _THRESHOLDS])
    good = _THRESHOLDS[f1 >= f1.max() - _AS_GOOD]
    return float(good[(len(good) - 1) // 2])
