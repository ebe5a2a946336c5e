"""Tiling and merging, with a stand-in network that outlines whatever is red."""

import tracemalloc
from dataclasses import replace

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from small_fruit import discs

from partcount_d2.inference.outline_settings import OutlineSettings
from partcount_d2.inference.outlining import Candidates
from partcount_d2.labels.masks import LocalMask
from partcount_d2.labels.model import Photo
from partcount_d2.metrics.mask_recall import MaskOutcome

WHOLE = OutlineSettings(None, None, 1.0, 0.5, 0.7, 0.5, (100, 200))
TILED = replace(WHOLE, tile=(320, 240), tile_stride=(240, 120), enlarge=2.5)


class RedFinder:
    """Proposes each blob twice. Small ones score highest, so a piece at a seam would beat its whole."""

    def __init__(self, settings):
        self.settings, self.seen = settings, []

    def propose(self, photo, min_score):
        self.seen.append(photo.shape)
        _, blobs, stats, _ = cv2.connectedComponentsWithStats((photo[..., 0] > 140).astype(np.uint8))
        windows, masks = [], []
        for number, (x, y, width, height, _) in enumerate(stats[1:], 1):
            mask = (blobs[y : y + height, x : x + width] == number) * np.uint8(255)
            windows += [(x - width / 2, y - height / 2, x + 1.5 * width, y + 1.5 * height)] * 2
            masks += [np.pad(cv2.resize(mask, (20, 20), interpolation=cv2.INTER_AREA), 10)] * 2
        scores = 0.5 + 0.4 / stats[1:, 4].repeat(2)
        return np.reshape(windows, (-1, 4)), scores, np.array(masks, np.uint8).reshape(-1, 40, 40)


@pytest.mark.parametrize("settings", [WHOLE, TILED, TILED.with_tile(900)])
def test_each_object_comes_once_and_whole_with_no_cap(settings):
    pixels, truth = discs(0, columns=20, rows=11)
    candidates = Candidates(RedFinder(settings), pixels, 0.1)
    objects = candidates.objects(0.1)
    assert len(objects) == len(MaskOutcome(Photo("", 960, 528, truth), [], objects).matches(0.85)) == 220
    assert [obj.score for obj in candidates.proposals()] == [obj.score for obj in objects[:100]]
    assert candidates.objects(0.9) == []


def test_the_papers_frame_becomes_25_enlarged_tiles():
    network = RedFinder(TILED)
    assert Candidates(network, np.zeros((720, 1280, 3), np.uint8), 0.1).proposals() == []
    assert network.seen == [(600, 800, 3)] * 25


def test_masks_take_no_memory_of_the_photos_size():
    pixels = np.zeros((3000, 4000, 3), np.uint8)
    pixels[:480, :480] = discs(0, columns=10, rows=10)[0]
    tracemalloc.start()
    found = Candidates(RedFinder(replace(TILED, enlarge=1.0)), pixels, 0.1).objects(0.1)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert len(found) == 100
    assert peak < 3000 * 4000 / 2


local_masks = st.builds(
    LocalMask, arrays(bool, st.tuples(st.integers(1, 6), st.integers(1, 6))), st.integers(0, 9), st.integers(0, 9)
)


def pasted(mask):
    whole = np.zeros((15, 16), bool)
    whole[mask.top :, mask.left :][: mask.pixels.shape[0], : mask.pixels.shape[1]] = mask.pixels
    return whole


@given(local_masks, local_masks)
def test_local_masks_agree_with_whole_ones(first, second):
    assert first.shared(second) == second.shared(first) == (pasted(first) & pasted(second)).sum()
    if first.area:
        assert np.array_equal(pasted(LocalMask.of(first.to_object(16, 15).outline, 16, 15)), pasted(first))
