import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from partcount_d2.field.line_fit import View, fit_line
from partcount_d2.metrics.counts import count_errors
from partcount_d2.synthetic.bananas import render_bananas


@given(st.integers(0, 9999), st.integers(3, 12))
def test_each_bunch_is_left_out_with_all_its_views(seed, bunches):
    rng = np.random.default_rng(seed)
    bunch = np.arange(bunches).repeat(rng.integers(1, 4, bunches))
    actual = rng.uniform(50, 200, bunches)[bunch]
    visible = actual * rng.uniform(0.4, 0.6, len(bunch))
    line = fit_line(list(map(View, visible, actual, bunch)))
    refits = [np.polyfit(visible[bunch != b], actual[bunch != b], 1) for b in bunch]
    expected = count_errors(np.array(list(map(np.polyval, refits, visible))).clip(0), actual)
    assert (line.slope, line.intercept) == pytest.approx(np.polyfit(visible, actual, 1))
    assert (line.mrd_percent, line.one_minus_fvu) == pytest.approx((expected["MRD"], expected["1-FVU"]))
    assert (line.views, line.bunches) == (len(bunch), bunches)


def test_a_fold_of_equal_visible_counts_predicts_their_mean():
    line = fit_line([View(10, 20, "a"), View(10, 20, "b"), View(20, 40, "c")])
    assert line.mrd_percent == pytest.approx(50 / 3)


def test_a_line_gives_back_the_hidden_parts_of_rendered_bunches():
    counted, others = (
        [o for s in seeds for o in render_bananas(s, (480, 320))[1]] for seeds in (range(10), range(10, 25))
    )
    line = fit_line([View(obj.count, obj.actual, index) for index, obj in enumerate(counted)])
    visible, actual = np.mean([(obj.count, obj.actual) for obj in others], axis=0)
    assert visible < 0.5 * actual
    assert line.slope * visible + line.intercept == pytest.approx(actual, rel=0.08)
    assert line.mrd_percent < 20
