import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from partcount_d2.labels.model import boxes_of
from partcount_d2.metrics.matching import box_iou
from partcount_d2.synthetic.bananas import render_bananas
from partcount_d2.synthetic.wheat import render_wheat


@pytest.mark.parametrize("render", [render_wheat, render_bananas])
@settings(max_examples=5)
@given(seed=st.integers(0, 9999))
def test_a_seed_gives_one_scene_with_its_dots_in_their_boxes(render, seed):
    photo, objects = render(seed, (480, 320))
    assert np.array_equal(photo, render(seed, (480, 320))[0])
    assert objects
    for obj in objects:
        assert obj.actual >= obj.count == len(obj.parts) > 0
        assert ((obj.parts > obj.box[:2]) & (obj.parts < obj.box[2:])).all()


def test_spikes_lean_both_ways_and_cross():
    scenes = [render_wheat(seed)[1] for seed in range(3)]
    slopes = [np.corrcoef(obj.parts.T)[0, 1] for objects in scenes for obj in objects if obj.count > 9]
    assert min(slopes) < -0.9 < 0.9 < max(slopes)
    assert all(np.triu(box_iou(boxes_of(objects), boxes_of(objects)), 1).max() > 0.2 for objects in scenes)


def test_a_bunch_hides_most_of_its_bananas_and_knows_how_many():
    bunches = [obj for seed in range(4) for obj in render_bananas(seed)[1]]
    visible, actual = np.array([(obj.count, obj.actual) for obj in bunches]).T
    assert 0.2 < visible.sum() / actual.sum() < 0.5
    assert np.corrcoef(visible, actual)[0, 1] > 0.5
