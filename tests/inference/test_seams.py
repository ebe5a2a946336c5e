import numpy as np
import pytest
from scipy import ndimage

from partcount_d2 import InputError, Predictor
from partcount_d2.inference.pipeline import count_parts, find_objects
from partcount_d2.labels.coco import read_coco
from partcount_d2.labels.model import Object, boxes_of
from partcount_d2.photos import read_photo


class RectangleFinder:
    """Networks that box what they can see of each shade of red, and note the sizes that they are given."""

    detector_size, crop_size, crop_margin, shares_parts, counts_on_features = 100, (16, 8), 0.1, False, False

    def __init__(self, tile_size=0):
        self.tile_size, self.shapes = tile_size, []

    def detect(self, photo, min_score):
        self.shapes.append(photo.shape[:2])
        found = [(x.start, y.start, x.stop, y.stop) for y, x in filter(None, ndimage.find_objects(photo[..., 0]))]
        return np.array(found, "f").reshape(-1, 4), np.full(len(found), 0.9), np.zeros(len(found), int)

    def count(self, photo, boxes):
        self.shapes.append(photo.shape[:2])
        return {"counts": photo[boxes[:, 1].astype(int) + 1, boxes[:, 0].astype(int) + 1, 0]}


def painted(size, boxes):
    photo = np.zeros((size[1], size[0], 3), np.uint8)
    for shade, (x1, y1, x2, y2) in enumerate(boxes, 1):
        photo[y1:y2, x1:x2] = shade
    return photo


def found_boxes(size, boxes):
    return sorted(obj.box for obj in find_objects(RectangleFinder(100), painted(size, boxes), 0.5))


@pytest.mark.parametrize(
    "box",
    [(90, 10, 110, 30), (80, 80, 95, 95), (90, 90, 110, 110), (60, 10, 120, 50), (60, 60, 130, 130), (5, 80, 290, 95)],
    ids=["across a seam", "in four tiles", "across a corner", "over the overlap", "both ways", "longer than a tile"],
)
def test_an_object_at_a_seam_is_found_once_and_whole(box):
    assert found_boxes((300, 220), [box]) == [box]


@pytest.mark.parametrize("seed", range(40))
def test_tiles_give_each_of_many_objects_of_any_size(seed):
    rng, boxes = np.random.default_rng(seed), []
    size = tuple(rng.integers(130, 400, 2).tolist())
    for _ in range(40):
        start = rng.integers(0, np.subtract(size, 8))
        box = (*start.tolist(), *np.minimum(start + rng.integers(6, rng.choice([20, 140]), 2), size).tolist())
        if not painted(size, boxes)[box[1] : box[3], box[0] : box[2]].any():
            boxes.append(box)
    assert found_boxes(size, boxes) == sorted(boxes)


def test_no_cap_on_the_objects_of_a_photo():
    squares = [(x, y, x + 4, y + 4) for x in range(0, 400, 8) for y in range(0, 400, 8)]
    photo = np.zeros((400, 400, 3), np.uint8)
    for x1, y1, x2, y2 in squares:
        photo[y1:y2, x1:x2] = 1 + x1 // 8 % 15 * 15 + y1 // 8 % 15
    assert sorted(obj.box for obj in find_objects(RectangleFinder(100), photo, 0.5)) == squares


@pytest.mark.parametrize(("size", "passes"), [((1600, 900), 1), ((300, 400), 1), ((400, 60), 5), ((100, 400), 5)])
def test_only_panoramas_are_tiled_by_default(size, passes):
    networks = RectangleFinder()
    find_objects(networks, painted(size, []), 0.5)
    assert len(networks.shapes) == passes


def test_too_many_tiles_are_refused_before_the_first():
    networks = RectangleFinder(4)
    with pytest.raises(InputError, match="larger --tile"):
        find_objects(networks, painted((400, 400), []), 0.5)
    assert networks.shapes == []


def test_the_counter_never_gets_the_space_between_far_objects():
    boxes = [(x, y, x + 8, y + 16) for y in (10, 4500) for x in (4500, 10)]
    networks = RectangleFinder()
    counted = count_parts(networks, painted((4600, 4600), boxes), list(map(Object, boxes)))
    assert [obj.count for obj in counted] == [1, 2, 3, 4]
    assert np.max(networks.shapes) < 100


def test_a_counter_on_features_gets_the_detectors_copy_once():
    networks, boxes = RectangleFinder(), [(20, 20, 60, 60), (200, 100, 300, 180)]
    networks.counts_on_features = True
    counted = count_parts(networks, painted((400, 200), boxes), list(map(Object, boxes)))
    assert ([obj.count for obj in counted], networks.shapes) == ([1, 2], [(50, 100)])


@pytest.fixture(scope="module")
def eight(wgisd):
    photos = [photo for photo in read_coco(wgisd / "clusters_val.json").photos if photo.height == 1365]
    frames, predictor = [read_photo(photo.path) for photo in photos[:8]], Predictor()
    return predictor, frames, [obj for frame in frames for obj in predictor(frame, "RGB")]


@pytest.mark.parametrize("columns", [8, 4, 1])
def test_eight_photos_joined_give_what_they_give_alone(eight, columns):
    predictor, frames, alone = eight
    joined = predictor(np.vstack([np.hstack(frames[i : i + columns]) for i in range(0, 8, columns)]), "RGB")
    assert len(joined) == pytest.approx(len(alone), rel=0.07)
    assert sum(obj.count for obj in joined) == pytest.approx(sum(obj.count for obj in alone), rel=0.05)


def test_no_box_in_a_tiled_photo_depends_on_the_lowest_score(eight):
    predictor, frames, _ = eight
    panorama = np.hstack(frames[:2])
    sure = [obj for obj in predictor.find(panorama, 0.05) if obj.score >= 0.5]
    assert sure and np.array_equal(boxes_of(sure), boxes_of(predictor.find(panorama, 0.5)))
