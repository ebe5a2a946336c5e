from itertools import combinations

import numpy as np
import pytest

from partcount_d2.inference.tiling import Neighbours, cut_sides, detector_scale, grid, merge


def random_boxes(seed, number=60):
    rng = np.random.default_rng(seed)
    corners = rng.integers(0, rng.integers(20, 300, 2), (number, 2))
    return np.hstack([corners, corners + rng.integers(1, 50, (number, 2))]).astype(float), rng.random(number)


def iou(a, b):
    shared = (np.minimum(a[2:], b[2:]) - np.maximum(a[:2], b[:2])).clip(0).prod()
    return shared / ((a[2:] - a[:2]).prod() + (b[2:] - b[:2]).prod() - shared)


@pytest.mark.parametrize("size", [(640, 480), (6000, 4000), (3840, 2160), (2160, 3840), (12000, 9000), (4000, 1800)])
def test_an_ordinary_photo_is_seen_whole(size):
    assert detector_scale(size, 1024) == 1024 / max(size)


def test_a_panorama_is_scaled_as_its_frames_are():
    assert detector_scale((8 * 2048, 1365), 1024) == detector_scale((2048, 8 * 1365), 1024) == 0.5


def test_a_narrow_crop_is_not_enlarged_into_a_panorama():
    assert detector_scale((200, 800), 1024) == 1024 / 800
    assert detector_scale((300, 1500), 1024) == 1


def test_a_tile_size_sets_the_scale_of_photos_that_are_larger():
    assert detector_scale((6000, 4000), 1024, 2048) == 0.5
    assert detector_scale((4096, 500), 1024, 9999) == 0.25


@pytest.mark.parametrize("seed", range(20))
def test_windows_of_one_size_cover_the_photo(seed):
    rng = np.random.default_rng(seed)
    size, tile = rng.integers(1, 200, 2), rng.integers(5, 80, 2)
    windows = grid(tuple(size), tuple(tile), tuple(rng.integers(3, tile + 1)))
    covered = np.zeros(size, bool)
    for x1, y1, x2, y2 in windows:
        covered[x1:x2, y1:y2] = True
    assert covered.all() and windows.min() == 0 and (windows[:, 2:] <= size).all()
    assert (windows[:, 2:] - windows[:, :2] == np.minimum(size, tile)).all()
    assert len(np.unique(windows, axis=0)) == len(windows)


def test_a_stride_that_leaves_gaps_is_refused():
    with pytest.raises(ValueError, match="does not cover"):
        grid((100, 100), (10, 10), (11, 10))


def test_the_photos_own_edge_cuts_nothing():
    cut = cut_sides(np.array([[0, 0, 99, 100], [5, 5, 50, 50]]), np.array([0, 0, 100, 100]), (300, 100), 2)
    assert cut.tolist() == [[False, False, True, False], [False] * 4]


@pytest.mark.parametrize("seed", range(5))
def test_neighbours_are_the_boxes_that_intersect(seed):
    boxes, _ = random_boxes(seed)
    expected = [(a, b) for a, b in combinations(range(len(boxes)), 2) if iou(boxes[a], boxes[b]) > 0]
    assert list(Neighbours(boxes).pairs()) == expected


@pytest.mark.parametrize("seed", range(5))
def test_merging_is_greedy_suppression(seed):
    boxes, scores = random_boxes(seed)
    expected = []
    for index in np.argsort(-scores):
        if all(iou(boxes[index], boxes[other]) <= 0.2 for other in expected):
            expected.append(index)

    def overlap(index, others):
        return np.array([iou(boxes[index], boxes[other]) for other in others])

    assert merge(boxes, scores, overlap, 0.2).tolist() == expected
    assert merge(boxes, scores, overlap, 0.2, limit=3).tolist() == expected[:3]
    assert merge(boxes[:0], scores[:0], overlap, 0.2).tolist() == []
