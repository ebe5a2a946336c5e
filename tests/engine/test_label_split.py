from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from partcount_d2 import InputError
from partcount_d2.engine.label_split import split_labels
from partcount_d2.labels.model import Category, Labels, Object, Photo

SOURCE = Path("labels.json")
CLASSES = [Category("ear"), Category("unused"), Category("pod")]


@pytest.fixture(scope="module")
def photo(tmp_path_factory):
    """Makes a photo's labels. Its file holds only its `content`, since splitting does not decode it."""
    folder = tmp_path_factory.mktemp("photos")

    def make(content, counted=12, boxed=0, category=0, name="photo", **more):
        path = folder / f"{name}_{content}.jpg"
        path.write_text(str(content))
        objects = [Object((0, 0, 9, 9), category, count) for count in [5] * counted + [None] * boxed]
        return Photo(path, 10, 10, objects, **more)

    return make


def split(photos, val=None, **more):
    return split_labels(Labels(CLASSES, photos), val and Labels(CLASSES, val), SOURCE, **more)


def paths(labels):
    return {photo.path for photo in labels.photos}


@given(counted=st.integers(3, 60), boxed=st.integers(0, 30), order=st.randoms())
def test_each_photo_goes_to_one_side_whatever_the_order(photo, counted, boxed, order):
    photos = [photo(n) for n in range(counted)] + [photo(-1 - n, 0, 4) for n in range(boxed)]
    first, second = split(photos), split(order.sample(photos, len(photos)))
    assert paths(first.val) == paths(second.val)
    assert sorted([*paths(first.train), *paths(first.val)]) == sorted(one.path for one in photos)
    assert 0.1 <= len(first.val.photos) / len(photos) <= 0.34
    assert any(one.total_parts for one in first.val.photos)


def test_a_copy_of_a_validation_photo_is_not_trained_on(photo):
    made = split([photo(n, name=name) for n in range(8) for name in ("photo", "copy")])
    train, val = ({path.read_text() for path in paths(side)} for side in (made.train, made.val))
    assert (len(train), len(val), len(train | val)) == (7, 1, 8)


def test_photos_that_the_starting_model_saw_do_not_validate(photo):
    earlier = split([photo(n) for n in range(20)])
    later = split([photo(n) for n in range(22)], seen=earlier.seen)
    assert not paths(later.val) & paths(earlier.train)
    assert set(earlier.seen) <= set(later.seen)


def test_the_only_photo_of_a_class_or_of_background_is_trained_on(photo):
    for rare in range(4):
        assert split([photo(n, category=2 * (n == rare)) for n in range(4)]).train.categories == CLASSES[::2]
        assert any(one.exhaustive for one in split([photo(n, exhaustive=n == rare) for n in range(4)]).train.photos)


def test_classes_take_the_order_of_the_starting_model(photo):
    made = split([photo(n, category=2 * (n % 2)) for n in range(8)], classes=[Category("Pod "), Category("ear")])
    assert made.train.categories == [Category("pod"), Category("ear")]
    for one in made.train.photos + made.val.photos:
        assert one.objects[0].category == 1 - int(one.path.read_text()) % 2


def test_too_few_labels_say_what_is_missing(photo):
    enough = [photo(n) for n in range(4)]
    cases = {
        "only 2 of its photos have a boxed object": (enough[:2], None),
        "only 0 objects to train on have dots or a count": ([photo(n, 0, 9) for n in range(4)], None),
        "at least 4 more": ([photo(n, 2) for n in range(4)], None),
        "in at least 2 photos": ([photo(0), photo(1, 0, 5), photo(2, 0, 5)], None),
        "are also training photos": (enough, [photo(1, name="renamed")]),
        "cannot check the counts": (enough, [photo(9, 0, 5)]),
        "no training photo has the class 'pod'": (enough, [photo(8), photo(9, category=2)]),
    }
    for cause, (photos, val) in cases.items():
        with pytest.raises(InputError, match=cause):
            split(photos, val)


def test_given_validation_labels_leave_all_photos_to_train_on(photo):
    photos = [photo(n) for n in range(4)]
    made = split_labels(Labels(CLASSES, photos), Labels([Category("spike")], [photo(9)]), SOURCE)
    assert (made.train.photos, made.val.categories) == (photos, [Category("ear")])
