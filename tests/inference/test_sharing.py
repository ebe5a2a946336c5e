from dataclasses import replace
from itertools import combinations

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from partcount_d2.inference.sharing import Claim, share_parts
from partcount_d2.labels.model import Object


def claim(chances, category=0, score=1.0, side=1):
    """A claim on parts that lie in a row, 10 px apart, with the given chance for each place."""
    places = sorted(chances, key=chances.get, reverse=True)
    dots = np.array([[10.0 * place, 0] for place in places]).reshape(-1, 2)
    return Claim(
        Object((0, 0, side, side), category, score=score),
        sum(chances.values()),
        dots,
        np.array([chances[p] for p in places]),
    )


def places(*claims):
    return [
        None if kept is None else sorted(c.dots[kept, 0] // 10)
        for c, kept in zip(claims, share_parts(list(claims)), strict=True)
    ]


def test_a_contested_part_goes_to_the_surer_object():
    assert places(claim({0: 1, 1: 1, 2: 0.9}), claim({2: 0.6, 3: 1, 4: 1})) == [[0, 1, 2], [3, 4]]


def test_parts_in_equal_doubt_are_split_and_not_lost():
    doubt = {2: 0.5, 3: 0.5}
    assert places(claim({0: 1, 1: 1} | doubt), claim(doubt | {4: 1, 5: 1})) == [[0, 1, 2], [3, 4, 5]]


def test_a_weaker_box_inside_another_is_dropped_and_takes_nothing():
    whole = claim(dict.fromkeys(range(5), 1), score=0.9, side=2)
    assert places(claim({3: 1, 4: 1}, score=0.4), whole) == [None, [0, 1, 2, 3, 4]]


def test_a_box_around_two_objects_is_dropped_unless_all_are_to_stay():
    claims = [claim(dict.fromkeys(range(4), 1), score=0.9, side=2), claim({0: 1, 1: 1}, score=0.8)]
    claims.append(claim({2: 1, 3: 1}, score=0.8))
    assert places(*claims) == [None, [0, 1], [2, 3]]
    assert all(kept is not None for kept in share_parts(claims, drop_repeats=False))


def test_a_box_that_reaches_over_a_surer_neighbour_gives_way():
    wide = claim(dict.fromkeys(range(5), 1), score=0.5, side=3)
    assert places(claim({3: 1, 4: 1}, score=0.9), wide) == [[3, 4], [0, 1, 2]]


def test_other_classes_do_not_compete():
    assert places(claim({0: 1, 1: 1}), claim({0: 1, 1: 1}, category=1)) == [[0, 1], [0, 1]]


def test_a_weak_detection_gets_only_what_the_others_leave():
    small = replace(claim({2: 1, 3: 1, 4: 1}, score=0.2), weak=True)
    assert places(small, claim(dict.fromkeys(range(4), 0.9), score=0.4, side=9)) == [[4], [0, 1, 2, 3]]


CHANCES = st.dictionaries(st.integers(0, 8), st.floats(0, 1))
CLAIMS = st.lists(st.builds(claim, CHANCES, score=st.floats(0, 1), side=st.integers(1, 9)), max_size=4)


@given(CLAIMS, CLAIMS)
def test_weak_detections_change_no_other(sure, weak):
    assert places(*(replace(one, weak=True) for one in weak), *sure)[len(weak) :] == places(*sure)


@given(st.lists(st.tuples(CHANCES, st.booleans()), max_size=4))
def test_no_part_is_given_twice_and_no_count_grows(chances):
    claims = [replace(claim(one), weak=weak) for one, weak in chances]
    kept = [own or [] for own in places(*claims)]
    assert all(len(own) <= round(one.count) for own, one in zip(kept, claims, strict=True))
    assert not any(set(first) & set(second) for first, second in combinations(kept, 2))
