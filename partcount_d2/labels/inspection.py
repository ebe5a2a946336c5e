"""Looks for slips in one photo's objects. It changes nothing."""

import numpy as np
from scipy.spatial import KDTree

from .doubts import Doubt, Doubts
from .model import Photo, boxes_of

# A dot has a twin if its nearest neighbour is this much nearer than its second nearest.
_TWIN, _TWIN_SHARE, _FEWEST_DOTS = 0.45, 0.45, 6
# As shares of a box's sides: how far its twin's sides may differ, and how far outside it a dot is far.
_SAME_BOX, _FAR = 0.05, 0.5
_OFF_PHOTO = 0.02  # of the photo's sides


def note_slips(photo: Photo, name: str, doubts: Doubts) -> None:
    def note(kind: Doubt, indices: np.ndarray) -> None:
        for index in np.unique(indices):
            doubts.add(kind, f"{name} #{index + 1}")

    boxes = boxes_of(photo.objects)
    sides = boxes[:, 2:] - boxes[:, :2]
    parts = [np.zeros((0, 2)) if obj.parts is None else obj.parts for obj in photo.objects]
    counts = np.array(list(map(len, parts)), int)
    dots, owner = np.concatenate([np.zeros((0, 2)), *parts]), np.repeat(np.arange(len(boxes)), counts)

    if len(boxes) > 1:
        distance, nearest = (column[:, 1] for column in KDTree(boxes).query(boxes, 2, p=np.inf))
        note(Doubt.BOXED_TWICE, np.maximum(nearest, np.arange(len(boxes)))[distance < _SAME_BOX * sides.min(axis=1)])
    if len(dots) >= _FEWEST_DOTS:
        _, first, second = KDTree(dots).query(dots, 3)[0].T
        twins = np.bincount(owner, first <= _TWIN * second, len(boxes))
        note(Doubt.DOTTED_TWICE, np.flatnonzero((counts >= _FEWEST_DOTS) & (twins >= _TWIN_SHARE * counts)))
    outside = np.maximum(boxes[owner, :2] - dots, dots - boxes[owner, 2:]) / sides[owner]
    note(Doubt.FAR_DOT, owner[(outside > _FAR).any(axis=1)])
    if photo.width and photo.height:
        centres = np.concatenate([(boxes[:, :2] + boxes[:, 2:]) / 2, dots, photo.stray_parts])
        off = np.abs(centres / (photo.width, photo.height) - 0.5) > 0.5 + _OFF_PHOTO
        doubts.add(Doubt.OFF_PHOTO, name, int(off.any(axis=1).sum()))
