import cv2
import numpy as np
import pytest
from detectron2.data import transforms as T
from detectron2.structures import BoxMode
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from partcount_d2 import PartCountMapper
from partcount_d2.data.augmentation import RandomLight, RandomView

DOTS = [[60.5, 50.5], [90.5, 75.5], [70.5, 100.5]]


@pytest.fixture(scope="module")
def record(tmp_path_factory):
    """A black photo with a white spot under each dot."""
    path = tmp_path_factory.mktemp("photo") / "spots.png"
    photo = np.zeros((160, 240, 3), np.uint8)
    for x, y in DOTS:
        cv2.circle(photo, (int(x), int(y)), 3, (255, 255, 255), -1)
    cv2.imwrite(str(path), photo)
    boxes = [{"bbox": [40, 30, 110, 120], "parts": DOTS}, {"bbox": [150, 30, 200, 120], "count": 7}]
    annotations = [box | {"bbox_mode": BoxMode.XYXY_ABS, "category_id": 0} for box in boxes]
    return {"file_name": str(path), "width": 240, "height": 160, "annotations": annotations}


@pytest.mark.parametrize(
    "augmentations",
    [
        [RandomView((0.6, 0.6), (0.7, 1.5), 20, "horizontal")],
        [RandomView((0.6, 0.6), (0.7, 1.5), 20, "vertical")],
        [T.RandomFlip(), T.ResizeShortestEdge((120, 300)), T.RandomCrop("relative", (0.8, 0.8))],
    ],
)
@given(seed=st.integers(0, 9999))
def test_dots_stay_on_their_parts_and_in_their_box(record, augmentations, seed):
    np.random.seed(seed)
    mapped = PartCountMapper(True, augmentations=augmentations)(record)
    dotted = mapped["instances"][mapped["instances"].gt_dotted]
    for box, count, dots in zip(dotted.gt_boxes, dotted.gt_counts, dotted.gt_parts, strict=True):
        dots = dots[dots.isfinite().all(1)]
        assert len(dots) == count
        assert ((dots >= box[:2]) & (dots <= box[2:])).all()
        assert all(mapped["image"][0, int(y), int(x)] > 200 for x, y in dots)


def test_a_cut_object_loses_its_hidden_dots_or_its_bare_count(record):
    def cut(x, width):
        return PartCountMapper(True, augmentations=[T.CropTransform(x, 0, width, 160)])(record)

    assert cut(0, 240)["instances"].gt_counts.tolist() == [3, 7]
    assert cut(65, 115)["instances"].gt_counts.tolist() == pytest.approx([2, np.nan], nan_ok=True)
    assert cut(88, 152)["instances"].gt_counts.tolist() == [1, 7]


def test_evaluation_keeps_the_resolution_and_the_true_boxes(record):
    mapped = PartCountMapper(False)(record)
    assert mapped["image"].shape == (3, 160, 240)
    assert mapped["instances"].gt_boxes.tensor.tolist() == [[40, 30, 110, 120], [150, 30, 200, 120]]


def test_a_grey_window_is_the_photos_luma():
    pixels = np.random.default_rng(0).integers(0, 256, (9, 9, 3), dtype=np.uint8)
    grey = RandomLight(0, grey_share=1).get_transform(pixels).apply_image(pixels)
    assert np.abs(grey.astype(int) - np.asarray(Image.fromarray(pixels).convert("L"))[..., None]).max() <= 1
