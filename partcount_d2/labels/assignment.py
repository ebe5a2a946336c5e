"""Gives each unlinked dot to an object, by position. docs/labelling.md states the rule and how well it does."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree

from .model import Object, boxes_of
from .outlines import distances

NOBODY = -1
# In spacings of the dots: how far outside its box a dot may lie, and how far it may spill into an undotted one.
_REACH, _SPILL = 0.25, 1.0
# A box was not dotted if dots fill less of it than this, and at most a small share of them can only be its own.
_FILLED, _OWN_SHARE = 0.7, 0.1
_SMALL_BOX_BONUS = 0.25
_ROUNDS = 5
_MOST_PAIRS = 10_000_000  # in one photo; each takes some 100 bytes
# Where a dotted box has dots, as shares of its half sides: all over its ellipse, or along a diagonal.
_STEPS = np.linspace(-0.8, 0.8, 5)
_LAYOUTS = (
    np.array([(x, y) for x in _STEPS for y in _STEPS if x * x + y * y < 1]),
    np.column_stack([_STEPS, _STEPS]),
    np.column_stack([_STEPS, -_STEPS]),
)


@dataclass
class Assignment:
    owners: np.ndarray  # for each dot an object's index, or NOBODY
    contested: int  # dots that several objects hold
    spilled_into: list[int]  # objects that were not dotted, though they hold dots


def pairs_within(boxes: np.ndarray, tree: KDTree, margins: np.ndarray | float = 0) -> tuple[np.ndarray, ...]:
    """Each box and point of the tree within the box's margin: both indices, and how far outside the point lies."""
    centres, halves = (boxes[:, :2] + boxes[:, 2:]) / 2, (boxes[:, 2:] - boxes[:, :2]) / 2
    margins = np.broadcast_to(margins, len(boxes)) + 1e-6
    reach = halves.max(axis=1) + margins
    if len(boxes) * tree.n > _MOST_PAIRS < tree.query_ball_point(centres, reach, np.inf, return_length=True).sum():
        raise ValueError(f"its boxes overlap so much that they make over {_MOST_PAIRS:,} pairs with what they hold")
    near = tree.query_ball_point(centres, reach, np.inf)
    box, point = np.repeat(np.arange(len(boxes)), list(map(len, near))), np.concatenate(near).astype(int)
    gap = (np.abs(tree.data[point] - centres[box]) - halves[box]).max(axis=1).clip(min=0).round(6)
    kept = gap <= margins[box]
    return box[kept], point[kept], gap[kept]


def assign_dots(objects: list[Object], dots: np.ndarray) -> Assignment:
    """The dots that objects already have stay theirs, and help to place the others."""
    if not objects or not len(dots):
        return Assignment(np.full(len(dots), NOBODY), 0, [])
    boxes = boxes_of(objects)
    linked = [np.zeros((0, 2)) if obj.parts is None else obj.parts for obj in objects]
    linked_owner = np.repeat(np.arange(len(objects)), list(map(len, linked)))
    tree = KDTree(np.concatenate([dots, *linked]))
    spacing = np.minimum(np.median(tree.query(tree.data, 2)[0][:, 1]), (boxes[:, 2:] - boxes[:, :2]).min(axis=1) / 3)

    owner, dot, gap = pairs_within(boxes, tree, _SPILL * spacing)
    owner, dot, gap = (values[dot < len(dots)] for values in (owner, dot, gap))
    outlined = np.array([bool(obj.outline) for obj in objects])
    starts = np.searchsorted(owner, np.arange(len(objects) + 1))
    for index, obj in enumerate(objects):
        if obj.outline and starts[index] < starts[index + 1]:
            own = slice(starts[index], starts[index + 1])
            gap[own] = distances(obj.outline, dots[dot[own]])
    gap /= spacing[owner]
    owner, dot, gap = (values[gap <= _SPILL] for values in (owner, dot, gap))

    # An outline that holds a dot comes before a box that does, and that before a near miss.
    rank = np.select([(gap == 0) & outlined[owner], gap == 0, gap <= _REACH], [0, 1, 2], 3)
    claims = (rank < 3) & _is_least(rank, dot, len(dots))
    undotted = _only_spilled_into(boxes, tree, spacing, owner, dot, claims)
    undotted[linked_owner] = False
    spilled = np.isin(dot, dot[claims & undotted[owner]])
    rank[undotted[owner]] = 4
    claims = (rank < 3 + spilled) & _is_least(rank, dot, len(dots))

    owner, dot = np.r_[owner[claims], linked_owner], np.r_[dot[claims], np.arange(len(dots), tree.n)]
    owners = _best_fitting(boxes, tree.data, owner, dot)[: len(dots)]
    return Assignment(owners, int((np.bincount(dot) > 1).sum()), np.flatnonzero(undotted).tolist())


def _is_least(values: np.ndarray, dot: np.ndarray, dots: int) -> np.ndarray:
    """Whether each pair has the least value among the pairs of its dot."""
    least = np.full(dots, np.inf)
    np.minimum.at(least, dot, values.astype(float))
    return values == least[dot]


def _only_spilled_into(
    boxes: np.ndarray, tree: KDTree, spacing: np.ndarray, owner: np.ndarray, dot: np.ndarray, claims: np.ndarray
) -> np.ndarray:
    """For each box: it is mostly bare, and nearly all its dots lie in or beside a box that is better filled."""
    centres, halves = (boxes[:, :2] + boxes[:, 2:]) / 2, (boxes[:, 2:] - boxes[:, :2]) / 2
    nearest = (tree.query(centres[:, None] + halves[:, None] * layout)[0] for layout in _LAYOUTS)
    filled = np.max([(distance <= spacing[:, None]).mean(axis=1) for distance in nearest], axis=0)
    held = np.bincount(owner[claims], minlength=len(boxes))
    best_filled = _is_least(-(filled + 1e-6 * held)[owner], dot, tree.n)
    own = np.bincount(owner[claims & best_filled], minlength=len(boxes))
    return (held > 0) & (filled < _FILLED) & (own <= _OWN_SHARE * held)


def _best_fitting(boxes: np.ndarray, dots: np.ndarray, owner: np.ndarray, dot: np.ndarray) -> np.ndarray:
    """Each object is the ellipse in its box, leaning as its dots do. A dot goes to the one that it lies deepest in.

    The leans are the correlations of Gaussians, fitted by EM. They keep crossing spikes apart.
    """
    centres, halves = (boxes[:, :2] + boxes[:, 2:]) / 2, (boxes[:, 2:] - boxes[:, :2]) / 2
    x, y = ((dots[dot] - centres[owner]) / halves[owner]).T
    lean, cost = np.zeros(len(boxes)), np.zeros(len(dot))
    for _ in range(_ROUNDS + 1 if len(dot) > len(np.unique(dot)) else 0):
        thickness = 1 - lean**2
        area = halves.prod(axis=1) * np.sqrt(thickness)
        cost = 2 * (x * x + y * y - 2 * lean[owner] * x * y) / thickness[owner] + _SMALL_BOX_BONUS * np.log(area)[owner]
        share = np.exp(-cost.clip(-50, 500))
        share /= np.bincount(dot, share)[dot]
        xx, yy, xy = (np.bincount(owner, share * product, len(boxes)) for product in (x * x, y * y, x * y))
        lean = xy / np.sqrt((xx + 0.25) * (yy + 0.25))  # as if with one more dot, which does not lean
    owners, best = np.full(len(dots), NOBODY), _is_least(cost, dot, len(dots))
    owners[dot[best]] = owner[best]
    return owners
