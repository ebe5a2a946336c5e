import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from partcount_d2.inference.pipeline import count_parts
from partcount_d2.labels.model import Object
from partcount_d2.modeling.crops import Cropper


class CornerReader:
    """Networks that put one dot at each crop's first pixel, and score it with the red value there."""

    crop_size, crop_margin, shares_parts, counts_on_features = (16, 8), 0.1, False, False

    def count(self, photo, boxes):
        cropper, boxes = Cropper(self.crop_size, self.crop_margin), torch.from_numpy(boxes)
        crops = cropper(torch.from_numpy(photo).permute(2, 0, 1), boxes)
        dots = cropper.to_photo(torch.tensor([[[0.5 / 8, 0.5 / 16]]]), boxes)
        return {"counts": np.ones(len(boxes)), "parts": dots.numpy(), "part_scores": crops[:, 0, 0, :1].numpy()}


sides = st.tuples(st.integers(20, 100), st.integers(20, 100), st.integers(4, 120), st.integers(4, 120))


@given(st.lists(sides, min_size=1, max_size=8))
def test_regions_and_halving_keep_each_crop_and_dot_in_place(boxes):
    ramp = np.ascontiguousarray(np.broadcast_to(np.arange(256, dtype=np.uint8)[None, :, None], (256, 256, 3)))
    objects = [Object((x, y, x + width, y + height)) for x, y, width, height in boxes]
    for (x, y, width, height), obj in zip(boxes, count_parts(CornerReader(), ramp, objects), strict=True):
        corner = [x + width * (1.2 / 16 - 0.1), y + height * (1.2 / 32 - 0.1)]
        assert obj.parts[0] == pytest.approx(corner, abs=0.01)
        assert obj.part_scores[0] == pytest.approx(corner[0] - 0.5, abs=2)
