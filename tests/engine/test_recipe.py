from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from partcount_d2.engine.recipe import derive_config, is_tiled, photo_scale, useful_scale
from partcount_d2.inference.model_folder import find_model
from partcount_d2.labels.model import Category, Labels, Object, Photo
from partcount_d2.metrics.matching import box_iou


def fitted(size, box, start=None, diagonal=False):
    """The config for photos of one size, whose boxes are about `box` wide and high; and such a photo."""
    rng, objects = np.random.default_rng(0), []
    for width, height in box * rng.uniform(0.85, 1, (20, 2)):
        dots = rng.random((20, 1 if diagonal else 2)) * (width, height)
        objects.append(Object((0, 0, width, height), 0, len(dots), dots))
    photo = Photo(Path("photo.jpg"), *size, objects)
    return derive_config(Labels([Category("ear")], [photo] * 3), start), photo


@given(st.integers(300, 9000), st.floats(0.2, 2), st.floats(0.01, 0.6), st.floats(0.3, 1))
def test_an_anchor_fits_the_boxes_at_any_scale(width, shape, share, thinness):
    size = width, round(width * shape)
    box = np.array([thinness, 1]) * max(30, share * min(size))
    cfg, photo = fitted(size, box)
    anchors = cfg.MODEL.ANCHOR_GENERATOR
    shapes = [(0, 0, s / r**0.5, s * r**0.5) for s in np.ravel(anchors.SIZES) for r in anchors.ASPECT_RATIOS[0]]
    seen = 0.92 * box * photo_scale(cfg, photo)
    assert box_iou(np.array([[0, 0, *seen]]), np.array(shapes)).max() > 0.6
    assert seen.min() > 8
    assert cfg.MODEL.PARTCOUNT.DETECTOR_SIZE <= 3072


@pytest.mark.parametrize(
    ("size", "box", "tiled"),
    [
        ((6000, 4000), (400, 600), False),
        ((6000, 4000), (40, 120), True),
        ((16000, 1400), (150, 250), True),  # a panorama
        ((400, 1600), (200, 1400), False),  # one spike
    ],
)
def test_the_labels_decide_on_tiling(size, box, tiled):
    cfg, photo = fitted(size, box)
    assert is_tiled(cfg, photo) == tiled
    assert 60 < np.sqrt(np.prod(box)) * photo_scale(cfg, photo) < 130


def test_photos_that_are_tiled_by_their_pixels_are_not_shrunk():
    assert useful_scale(*fitted((12000, 8000), (200, 300))) == 1
    assert useful_scale(*fitted((6000, 4000), (600, 900))) < 0.6


def test_a_trained_detector_keeps_its_anchors_only_where_they_fit():
    grapes = find_model("grapes")
    alike, unlike = (fitted((2048, 1365), box, grapes)[0].MODEL for box in [(150, 250), (600, 200)])
    assert (alike.PARTCOUNT.DETECTOR_SIZE, alike.ANCHOR_GENERATOR.SIZES[0]) == (1024, [38, 54])
    assert max(unlike.ANCHOR_GENERATOR.ASPECT_RATIOS[0]) < 1
    assert np.shape(unlike.ANCHOR_GENERATOR.ASPECT_RATIOS) == np.shape(alike.ANCHOR_GENERATOR.ASPECT_RATIOS)


def test_thin_tilted_objects_are_not_turned():
    assert fitted((900, 600), (90, 120))[0].INPUT.ROTATION > 0
    assert fitted((900, 600), (90, 120), diagonal=True)[0].INPUT.ROTATION == 0
