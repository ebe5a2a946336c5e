import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from partcount_d2.synthetic.canvas import Canvas
from partcount_d2.synthetic.grapes import render_scene


@given(st.integers(0, 9999), st.integers(0, 4))
def test_a_seed_gives_one_scene_with_its_dots_in_their_boxes(seed, clusters):
    photo, objects = render_scene(seed, (200, 160), clusters, berry_radius=5)
    assert np.array_equal(photo, render_scene(seed, (200, 160), clusters, berry_radius=5)[0])
    assert len(objects) <= clusters
    for obj in objects:
        assert obj.count == len(obj.parts) > 0
        assert ((obj.parts > obj.box[:2]) & (obj.parts < obj.box[2:])).all()


def test_hidden_parts_do_not_count():
    canvas, sprite = Canvas(np.zeros((10, 40, 3), np.uint8)), (np.ones((10, 10, 3)), np.ones((10, 10)))
    canvas.paint(0, 0, *sprite, owner=0)
    canvas.paint(20, 0, *sprite, owner=0)
    canvas.paint(21, 0, *sprite)  # a leaf
    (obj,) = canvas.objects()
    assert (obj.count, obj.box, obj.parts.tolist()) == (1, (0, 0, 10, 10), [[5, 5]])
