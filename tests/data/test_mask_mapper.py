import os
from pathlib import Path

import cv2
import numpy as np
import pytest
from detectron2.data import DatasetCatalog
from small_fruit import tiny_proposer, write_discs

from partcount_d2 import register_parts_dataset
from partcount_d2.data.catalog import dataset_labels
from partcount_d2.data.mask_mapper import MaskMapper
from partcount_d2.data.mosaics import write_mosaics
from partcount_d2.labels.masks import LocalMask
from partcount_d2.metrics.mask_recall import size_thirds
from partcount_d2.photos import read_labelled_photo


@pytest.fixture(scope="module")
def name(tmp_path_factory):
    register_parts_dataset("mapper_discs", write_discs(tmp_path_factory.mktemp("discs"), range(7), columns=9, rows=7))
    return "mapper_discs"


def agreement(pixels, union):
    red = pixels[..., 0] > 140
    return (red & union).sum() / (red | union).sum()


@pytest.mark.parametrize("enlarge", [0.7, 1.0, 2.5])
@pytest.mark.parametrize("window", [(), (160, 192)])
def test_masks_follow_the_pixels_through_tile_zoom_flip_and_turn(name, enlarge, window):
    cfg = tiny_proposer("proposals/tiled_attentionmask", {"MODEL.PROPOSALS.ENLARGE": enlarge, "INPUT.WINDOW": window})
    mapper = MaskMapper(cfg, is_train=True)
    for record in DatasetCatalog.get(name):
        inputs = mapper(record)
        pixels, truth = inputs["image"].permute(1, 2, 0).numpy(), inputs["instances"]
        assert pixels.shape[:2] == (window or pytest.approx((240 * enlarge, 320 * enlarge), rel=0.25))
        union = np.zeros(pixels.shape[:2], bool)
        for (x1, y1, x2, y2), mask in zip(truth.gt_boxes.tensor.int().tolist(), truth.gt_box_masks, strict=True):
            union[y1:y2, x1:x2] |= cv2.resize(mask.numpy(), (x2 - x1, y2 - y1)) > 127
        assert agreement(pixels, union) > 0.8  # slivers at the edge are no objects


def test_mosaics_move_the_masks_with_the_photos(name, tmp_path):
    labels = dataset_labels(name)
    labels.photos[0].objects[0].outline = None  # that photo is left out
    (frame,) = write_mosaics(labels, tmp_path, 1.5, 3, 2).photos
    assert (frame.width, frame.height, len(frame.objects)) == (3 * 648, 2 * 504, 6 * 63)
    union = np.zeros((frame.height, frame.width), bool)
    for obj in frame.objects:
        x1, y1, x2, y2 = map(int, obj.box)
        union[y1:y2, x1:x2] = LocalMask.of(obj.outline, frame.width, frame.height).pixels
    assert agreement(read_labelled_photo(frame), union) > 0.93


def test_the_size_limits_are_the_thirds_of_the_training_frames():
    if not Path(os.getenv("DETECTRON2_DATASETS", "datasets"), "add256/apples_train.json").exists():
        pytest.skip("needs ADD 256 under $DETECTRON2_DATASETS")
    limits, frames = tiny_proposer().MODEL.PROPOSALS.SIZE_LIMITS, dataset_labels("add256_frames_train").photos
    assert (frames[0].width, frames[0].height, sum(len(frame.objects) for frame in frames)) == (1152, 768, 2013)
    assert size_thirds(frames) == pytest.approx(limits, abs=2)
