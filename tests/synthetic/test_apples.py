import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from small_fruit import discs

from partcount_d2.labels.masks import LocalMask
from partcount_d2.synthetic.apples import paint_apples
from partcount_d2.synthetic.canvas import Canvas


@given(st.integers(0, 9999))
def test_painted_apples_hide_no_real_one_and_share_no_pixel(seed):
    photo, real = discs(seed, cell=96)
    pixels, apples = paint_apples(seed, photo, real)
    assert np.array_equal(pixels, paint_apples(seed, photo, real)[0])
    assert pixels.shape == photo.shape
    assert apples[: len(real)] == real
    masks = [LocalMask.of(apple.outline, *photo.shape[1::-1]) for apple in apples]
    assert all(mask.area for mask in masks)
    assert not any(mask.shared(other) for index, mask in enumerate(masks) for other in masks[:index])


def test_an_outline_is_of_what_shows():
    canvas, sprite = Canvas(np.zeros((10, 40, 3), np.uint8)), (np.ones((10, 10, 3)), np.ones((10, 10)))
    for owner, left in enumerate([0, 20, 20]):
        canvas.paint(left, 0, *sprite, owner=owner)
    for left in 6, 21:  # leaves
        canvas.paint(left, 0, *sprite)
    assert [obj.box for obj in canvas.outlines()] == [(0, 0, 6, 10)]
