"""The paper's six estimators of a mean count (its section 2.3.2).

Each answers for many resamples at once: `copies[r, i]` is how often object i occurs in resample r.
"""

import numpy as np

from .settings import Method, Settings

# Scores of 0 and 1 have no logit, and weights that are all 0 have no mean.
_SCORE_MARGIN = 1e-6
_EM_STEPS = 300
_EM_TOLERANCE = 1e-3  # in parts
# Counts are whole numbers, so a Gaussian could otherwise shrink onto one of them.
_MIN_VARIANCE = 0.25
# A Gaussian whose objects' confidences add up to less than this holds nothing true, and does not answer.
_MIN_CONFIDENCE = 0.25


def estimate(counts: np.ndarray, scores: np.ndarray, settings: Settings) -> float:
    """The mean of at least one count. The caller applies `settings.min_score`."""
    return float(estimate_resamples(counts, scores, settings, np.ones((1, len(counts))))[0])


def estimate_resamples(counts: np.ndarray, scores: np.ndarray, settings: Settings, copies: np.ndarray) -> np.ndarray:
    # The methods without confidence are those with it, at a confidence of one half throughout.
    confidence = soften(scores, settings.beta if settings.method.uses_scores else 0)
    if settings.method in (Method.MEAN, Method.CONFIDENCE_MEAN):
        return copies @ (confidence * counts) / (copies @ confidence)
    if settings.method in (Method.EM, Method.CONFIDENCE_EM):
        return _em(counts, confidence, copies)
    order = np.lexsort((confidence, counts))
    if settings.method == Method.MEDIAN:
        return _median(counts[order], copies[:, order])
    return _confidence_median(counts[order], confidence[order], copies[:, order])


def soften(scores: np.ndarray, beta: float) -> np.ndarray:
    """Eq. 6: the scores with their logits multiplied by `beta`."""
    return _sigmoid(beta * _logit(scores.clip(_SCORE_MARGIN, 1 - _SCORE_MARGIN)))


def _median(counts: np.ndarray, copies: np.ndarray) -> np.ndarray:
    """Of counts in ascending order."""
    reached = copies.cumsum(1)
    half = reached[:, -1:] / 2
    return (counts[(reached >= half).argmax(1)] + counts[(reached > half).argmax(1)]) / 2


def _confidence_median(counts: np.ndarray, confidence: np.ndarray, copies: np.ndarray) -> np.ndarray:
    """Eq. 4, of counts in ascending order: the count that completes half the weight, blended with the one before."""
    reached = (copies * confidence).cumsum(1)
    half, rows = reached[:, -1] / 2, np.arange(len(copies))
    at = (reached >= half[:, None] * (1 - 1e-9)).argmax(1)
    below = np.where(at > 0, reached[rows, at - 1], 0)
    before = (reached >= below[:, None]).argmax(1)
    blend = (confidence[before] * counts[before] + confidence[at] * counts[at]) / (confidence[before] + confidence[at])
    # Alone it answers if it is the first, if it meets the half exactly, or if the one before is a copy of itself.
    return np.where((below == 0) | (below + confidence[at] <= half * (1 + 1e-9)), counts[at], blend)


def _em(counts: np.ndarray, prior: np.ndarray, copies: np.ndarray) -> np.ndarray:
    """Algorithm 1: the higher mean of two Gaussians, where `prior` is each object's chance of being in the first."""
    centred = counts - counts.mean()
    powers = np.stack([np.ones(len(counts)), centred, centred**2])
    summed = np.vstack([powers, prior]).T
    totals, prior_odds = copies @ summed, _logit(prior)
    answers, means = np.zeros(len(copies)), np.full((2, len(copies)), np.inf)
    moving = np.arange(len(copies))
    # The start leans on the paper's assumption that true detections have the higher counts.
    log_odds = prior_odds + 2 * centred / np.sqrt(centred.var() + _MIN_VARIANCE)
    for _ in range(_EM_STEPS):
        first = (copies[moving] * _sigmoid(log_odds)) @ summed
        size, total, squares, trust = np.stack([first, totals[moving] - first]).transpose(2, 0, 1)
        mean = total / size.clip(1e-9)
        variance = (squares / size.clip(1e-9) - mean**2).clip(_MIN_VARIANCE)
        answers[moving] = np.where(trust >= np.minimum(_MIN_CONFIDENCE, trust.max(0)), mean, -np.inf).max(0)
        moved = np.abs(mean - means[:, moving]).max(0) > _EM_TOLERANCE
        means[:, moving] = mean
        moving, mean, variance = moving[moved], mean[:, moved], variance[:, moved]
        if not len(moving):
            break
        # A Gaussian's log-density is a quadratic in the count.
        terms = np.stack([-(mean**2 / variance + np.log(variance)) / 2, mean / variance, -0.5 / variance], axis=-1)
        log_odds = prior_odds + (terms[0] - terms[1]) @ powers
    return answers + counts.mean()


def _logit(chances: np.ndarray) -> np.ndarray:
    return np.log(chances / (1 - chances))


def _sigmoid(logits: np.ndarray) -> np.ndarray:
    return 0.5 + 0.5 * np.tanh(logits / 2)
