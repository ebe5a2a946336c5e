import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from partcount_d2.labels.assignment import NOBODY, assign_dots
from partcount_d2.labels.coco import read_coco
from partcount_d2.labels.model import Object

GRID = [(x, y) for x in range(10, 100, 20) for y in range(10, 200, 20)]


def assign(boxes, dots):
    return assign_dots([Object(box) for box in boxes], np.array(dots, float).reshape(-1, 2))


def test_a_box_that_only_gets_its_neighbours_dots_is_not_dotted():
    assignment = assign([(0, 0, 100, 200), (80, 100, 200, 300)], [*GRID, (108, 150), (400, 400)])
    assert assignment.owners.tolist() == [0] * 51 + [NOBODY]
    assert assignment.spilled_into == [1]


def test_an_object_with_one_part_or_inside_another_is_dotted():
    owners = assign([(0, 0, 100, 200), (60, 160, 100, 200), (90, 0, 200, 100)], [*GRID, (160, 50)]).owners
    assert ((owners == 1).sum(), owners[-1]) == (4, 2)


def test_crossing_spikes_keep_their_own_dots():
    steps = np.arange(10, 200, 20)
    first, second = np.column_stack([steps, steps]), np.column_stack([steps + 40, 200 - steps])
    owners = assign([(0, 0, 200, 200), (40, 0, 240, 200)], [*first, *second]).owners
    assert owners.tolist() == [0] * 10 + [1] * 10


places = st.integers(0, 60)
boxes = st.builds(lambda x, y, w, h: (x, y, x + w + 1, y + h + 1), places, places, places, places)


@given(st.lists(boxes, max_size=5), st.lists(st.tuples(places, places), max_size=30, unique=True))
def test_a_dot_in_a_box_has_an_owner_nearby_whatever_the_order(boxes, dots):
    owners = assign(boxes, dots).owners
    for (x, y), owner in zip(dots, owners, strict=True):
        gaps = [max(x1 - x, x - x2, y1 - y, y - y2) for x1, y1, x2, y2 in boxes]
        assert min(gaps, default=1) > 0 if owner == NOBODY else gaps[owner] <= 61 / 3
    assert assign(boxes, dots[::-1]).owners.tolist() == owners[::-1].tolist()


def test_real_clusters_get_nearly_the_counts_of_their_masks(wgisd):
    errors = []
    for photo in read_coco(wgisd / "clusters_val.json").photos:
        dots = np.concatenate([photo.stray_parts, *(obj.parts for obj in photo.objects if obj.count)])
        owners = assign([obj.box for obj in photo.objects], dots).owners
        errors += [abs((owners == i).sum() / obj.count - 1) for i, obj in enumerate(photo.objects) if obj.count]
    assert np.mean(errors) < 0.06
