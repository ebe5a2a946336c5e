"""The interval of a plot's mean. Objects of one photo share a plant and a view, so photos are resampled whole."""

import numpy as np

from .estimators import estimate_resamples
from .settings import Settings

COVERAGE = 0.95
_RESAMPLES = 500
_CELLS_AT_ONCE = 250_000  # resamples times objects; more fall out of a CPU's cache


def margin_of_error(counts: np.ndarray, scores: np.ndarray, photos: list[str], settings: Settings) -> float | None:
    """Half the interval's width, or None if all objects are of one photo.

    Percentiles of the resamples are far too narrow for a plot of a few photos, so this is Student's t on their spread.
    """
    from scipy.special import stdtrit

    names, photo_of = np.unique(photos, return_inverse=True)
    n = len(names)
    if n < 2:
        return None
    # Sorted once, so that the medians find each batch in order.
    order = np.lexsort((scores, counts))
    counts, scores, photo_of = counts[order], scores[order], photo_of[order]
    rng, estimates = np.random.default_rng(0), []
    step = max(1, _CELLS_AT_ONCE // len(counts))
    for done in range(0, _RESAMPLES, step):
        # Drawing n - 1 of the n photos makes the resamples' variance unbiased.
        drawn = rng.multinomial(n - 1, np.full(n, 1 / n), min(step, _RESAMPLES - done))
        estimates.append(estimate_resamples(counts, scores, settings, drawn.astype(float)[:, photo_of]))
    return float(stdtrit(n - 1, (1 + COVERAGE) / 2) * np.concatenate(estimates).std(ddof=1))
