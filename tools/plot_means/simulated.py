"""Simulated plots, whose true mean and share of false detections are known."""

import numpy as np
from numpy.random import Generator
from scipy.special import expit

from partcount_d2.field.bootstrap import margin_of_error
from partcount_d2.field.estimators import estimate
from partcount_d2.field.settings import Method, Settings
from partcount_d2.field.tuning import LabelledPlot, tune

_MEAN, _SHAPE = 40, 4  # of the gamma distribution of true counts
_FALSE_MEAN, _FALSE_SHAPE = 20, 2
_FALSE_SHARES = (0, 0.1, 0.2, 0.3, 0.4)
_DETECTIONS, _PLOTS, _TUNING_PLOTS = 200, 100, 2
_PHOTOS, _COVERAGE_PLOTS = (2, 3, 5, 10, 30), 1000


def simulated_rows(size_effect: float) -> list[list[str]]:
    """Each method's mean signed error, as it comes and tuned. `size_effect` ties an object's score to its count."""
    rng, columns = np.random.default_rng(0), []
    for share in _FALSE_SHARES:
        plots = [_plot(rng, share, size_effect) for _ in range(_TUNING_PLOTS + _PLOTS)]
        labelled, others = plots[:_TUNING_PLOTS], plots[_TUNING_PLOTS:]
        columns.append([f"{_bias(others, Settings(m))} / {_bias(others, tune(labelled, m))}" for m in Method])
    header = ["method", *(f"{share:.0%} false" for share in _FALSE_SHARES)]
    return [header, *([f"`{method}`", *cells] for method, *cells in zip(Method, *columns, strict=True))]


def _plot(rng: Generator, false_share: float, size_effect: float) -> LabelledPlot:
    false = round(false_share * _DETECTIONS)
    true_counts = np.round(rng.gamma(_SHAPE, _MEAN / _SHAPE, _DETECTIONS - false))
    counts = np.append(true_counts, np.round(rng.gamma(_FALSE_SHAPE, _FALSE_MEAN / _FALSE_SHAPE, false)))
    logits = np.append(2.5 + size_effect * np.log(true_counts.clip(1) / _MEAN), np.zeros(false))
    return LabelledPlot("", counts, expit(logits + rng.normal(size=_DETECTIONS)), true_counts)


def _bias(plots: list[LabelledPlot], settings: Settings) -> str:
    return f"{100 * np.mean([plot.error(settings) for plot in plots]):+z.1f}"


def coverage_rows() -> list[list[str]]:
    """How often the default method's interval holds the true mean, where each photo is of a plant of its own vigour."""
    rng, shares = np.random.default_rng(0), []
    for photos in _PHOTOS:
        held = 0
        for _ in range(_COVERAGE_PLOTS):
            photo_of = np.repeat(np.arange(photos), 1 + rng.poisson(9, photos))
            counts = rng.gamma(_SHAPE, rng.normal(_MEAN, 0.15 * _MEAN, photos)[photo_of] / _SHAPE)
            scores = np.ones(len(counts))
            margin = margin_of_error(counts, scores, list(map(str, photo_of)), Settings()) or 0
            held += abs(estimate(counts, scores, Settings()) - _MEAN) <= margin
        shares.append(f"{100 * held / _COVERAGE_PLOTS:.1f}")
    return [["photos in the plot", *map(str, _PHOTOS)], ["intervals that hold the true mean, %", *shares]]
