import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import norm

from partcount_d2.field.estimators import estimate, estimate_resamples, soften
from partcount_d2.field.settings import Method, Settings

SCORES = st.sampled_from([0, 0.1, 0.5, 0.93, 1])
DETECTIONS = st.lists(st.tuples(st.integers(0, 300), SCORES, st.integers(0, 3)), min_size=1, max_size=25)


def of(method, counts, scores, beta=1.0):
    return estimate(np.array(counts, float), np.array(scores, float), Settings(Method(method), beta))


@pytest.mark.parametrize(
    ("method", "counts", "scores", "expected"),
    [
        ("mean", [10, 20, 60], [0.1, 0.5, 0.9], 30),
        ("median", [60, 10, 20], [0.9, 0.1, 0.5], 20),
        ("median", [60, 10, 20, 30], [0.9, 0.1, 0.5, 0.5], 25),
        ("confidence-mean", [10, 20, 60], [0.1, 0.5, 0.9], 65 / 1.5),
        ("confidence-median", [10, 20, 60], [0.2, 0.3, 0.5], 20),  # half the weight exactly
        ("confidence-median", [10, 20, 60], [0.1, 0.3, 0.6], (0.3 * 20 + 0.6 * 60) / 0.9),
        ("confidence-median", [10, 20, 60], [0.9, 0.1, 0.1], 10),  # none before it
        ("confidence-em", [10, 20, 60], [1, 1, 1], 30),
        ("confidence-em", [10, 20, 60], [0, 0, 0], 30),
        ("confidence-em", [28, 30, 32, 90, 95], [1, 1, 1, 0, 0], 30),  # certainly false, although higher
    ],
)
def test_worked_examples(method, counts, scores, expected):
    assert of(method, counts, scores) == pytest.approx(expected, abs=0.005)


def test_softening_scales_the_logit():
    assert soften(np.array([0.9, 0.5, 0.2]), 0.5) == pytest.approx([0.75, 0.5, 1 / 3])


@pytest.mark.parametrize("method", ["em", "confidence-em"])
def test_em_agrees_with_the_textbook_steps(method):
    rng = np.random.default_rng(0)
    counts = np.append(rng.normal(40, 5, 140), rng.normal(20, 7, 60))
    scores = np.append(rng.uniform(0.5, 0.99, 140), rng.uniform(0.2, 0.8, 60))
    prior = scores if method == "confidence-em" else np.full(200, 0.5)
    means, deviations = np.array([50.0, 10.0]), np.array([10.0, 10.0])
    for _ in range(200):
        weights = np.stack([prior, 1 - prior], 1) * norm.pdf(counts[:, None], means, deviations)
        weights /= weights.sum(1, keepdims=True)
        means = counts @ weights / weights.sum(0)
        deviations = np.sqrt(((counts[:, None] - means) ** 2 * weights).sum(0) / weights.sum(0))
    assert of(method, counts, scores) == pytest.approx(means.max(), abs=0.02)
    assert means.max() == pytest.approx(40, abs=2)


def test_the_default_is_unbiased_on_a_clean_wide_population():
    rng = np.random.default_rng(0)
    counts = rng.gamma(4, 10, 5000).round()
    for scores in (rng.uniform(0.4, 1, 5000), counts / counts.max()):
        assert estimate(counts, scores, Settings()) == pytest.approx(40, rel=0.03)


@pytest.mark.parametrize("method", Method)
@given(DETECTIONS, st.sampled_from([0, 0.2, 1]))
def test_an_estimate_lies_among_the_counts_in_any_order(method, detections, beta):
    counts, scores, _ = np.array(detections).T
    mean = of(method, counts, scores, beta)
    assert counts.min() - 1e-6 <= mean <= counts.max() + 1e-6
    assert of(method, counts[::-1], scores[::-1], beta) == pytest.approx(mean, abs=0.05)


@pytest.mark.parametrize("method", ["mean", "median", "confidence-mean", "confidence-median"])
@given(DETECTIONS.filter(lambda rows: any(row[2] for row in rows)))
def test_copies_act_as_repeated_rows(method, detections):
    counts, scores, copies = np.array(detections, float).T
    (resampled,) = estimate_resamples(counts, scores, Settings(Method(method), 0.5), copies[None])
    repeated = (column.repeat(copies.astype(int)) for column in (counts, scores))
    assert resampled == pytest.approx(of(method, *repeated, beta=0.5))
