import numpy as np
import pytest

from partcount_d2.field.plot_means import CountedObject, plot_means
from partcount_d2.field.settings import Method, Settings


def one_plot(counts_by_photo, method=Method.MEAN, score=0.9):
    objects = [CountedObject(str(i), "ear", c, score) for i, counts in enumerate(counts_by_photo) for c in counts]
    (mean,) = plot_means(objects, {str(i): "a" for i in range(len(counts_by_photo))}, Settings(method))
    return mean


@pytest.mark.parametrize("method", Method)
@pytest.mark.parametrize("score", [0, 0.5, 1])
@pytest.mark.parametrize(
    ("counts", "expected"),
    [
        ([[7]], (7, None, None)),
        ([[7, 7], []], (7, None, None)),
        ([[7, 7], [7], [7]], (7, 7, 7)),
        ([[0], [0]], (0, 0, 0)),
        ([[], []], (None, None, None)),
    ],
)
def test_scant_plots(method, score, counts, expected):
    mean = one_plot(counts, method, score)
    assert (mean.mean, mean.low, mean.high) == pytest.approx(expected)
    assert mean.objects_per_photo == sum(map(len, counts)) / len(counts)


def test_copies_within_a_photo_do_not_narrow_the_interval():
    few, many = (one_plot([[count] * copies for count in (30, 35, 40, 45, 50)]) for copies in (1, 50))
    assert (many.low, many.high) == pytest.approx((few.low, few.high))
    assert (few.low, few.high) == pytest.approx((30.2, 49.8), abs=0.7)  # Student's interval of the five


def test_intervals_of_three_photos_keep_their_coverage():
    rng = np.random.default_rng(0)
    means = [one_plot([rng.gamma(4, rng.normal(10, 1.5), 10) for _ in range(3)]) for _ in range(300)]
    assert 0.91 < np.mean([mean.low <= 40 <= mean.high for mean in means]) < 0.99


def test_classes_cut_objects_and_weak_ones_stay_apart():
    objects = [
        CountedObject("1", "ear", 10, actual=20),
        CountedObject("1", "ear", 2, at_edge=True, actual=4),
        CountedObject("1", "ear", 90, score=0.2, actual=180),
        CountedObject("2", "pod", 5),
    ]
    means = plot_means(objects, {"1": "p10", "2": "p2"}, Settings(min_score=0.5))
    assert [(m.group, m.category, m.objects, m.mean, m.calibrated) for m in means] == [
        ("p2", "ear", 0, None, True),
        ("p2", "pod", 1, 5, False),
        ("p10", "ear", 2, 20, True),
        ("p10", "pod", 0, None, False),
    ]
