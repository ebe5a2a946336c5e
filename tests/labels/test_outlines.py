import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pycocotools import mask as rle

from partcount_d2.labels.outlines import compressed, distances, mask_patch, mask_shape


@given(st.integers(0, 999), st.integers(-40, 70), st.integers(-40, 50), st.sampled_from([0.02, 0.5, 0.99, 1]))
def test_patches_agree_with_pycocotools(seed, left, top, share):
    random = np.random.default_rng(seed)
    patch, canvas = random.random(random.integers(1, 90, 2)) < share, np.zeros((300, 300), np.uint8, order="F")
    canvas[100 + top :, 100 + left :][: patch.shape[0], : patch.shape[1]] = patch
    photo = np.asfortranarray(canvas[100:140, 100:160])
    shape, expected = mask_shape("", patch, left, top, 60, 40), rle.encode(photo)
    if not photo.any():
        assert shape.outline is None
        return
    x, y, width, height = map(int, rle.toBbox(expected))
    assert (shape.outline["counts"], shape.box) == (expected["counts"].decode(), (x, y, x + width, y + height))
    back, *corner = mask_patch(shape.outline)
    assert (back.tolist(), corner) == (photo[y : y + height, x : x + width].tolist(), [x, y])


def test_distances_from_a_mask_with_a_hole():
    ring = np.ones((11, 11), bool)
    ring[3:8, 3:8] = False
    dots = np.array([[21.5, 11.5], [25.5, 15.5], [16, 12], [34, 12]])
    assert distances(mask_shape("", ring, 20, 10, 50, 50).outline, dots).tolist() == [0, 3, 4, 4]


@pytest.mark.parametrize("counts", ["", "99", "é", "o" * 99, "T3O1", [3, 4]])
def test_damaged_masks_are_refused(counts):
    with pytest.raises(ValueError, match="mask"):
        compressed(counts, 10, 10)
