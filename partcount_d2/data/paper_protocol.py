"""WGISD as Khoroshevsky et al. (2021) use it, for the configs in configs/paper."""

from dataclasses import replace
from functools import partial

import numpy as np
from detectron2.data import MetadataCatalog

from ..labels.model import Category, Labels, Object, Photo
from ..labels.spacing import dot_spacing
from .catalog import dataset_labels, register_labels


def others_as_background(labels: Labels) -> Labels:
    """The paper's detector must find the countable objects, and no others."""
    return replace(labels, photos=[replace(photo, exhaustive=True) for photo in labels.photos])


def parts_as_objects(labels: Labels) -> Labels:
    """The dotted photos of one class, with a second class: a square around each dot, as wide as dots are apart."""

    def with_squares(photo: Photo) -> Photo:
        dots = np.concatenate([photo.stray_parts, *(obj.parts for obj in photo.objects if obj.parts is not None)])
        half = dot_spacing(dots) / 2
        squares = [Object((x - half, y - half, x + half, y + half), category=1) for x, y in dots.tolist()]
        return replace(photo, objects=[*(Object(obj.box) for obj in photo.objects), *squares])

    (category,) = labels.categories
    photos = [with_squares(photo) for photo in labels.photos if photo.total_parts > 1]
    return Labels([category, Category(category.part_label)], photos)


def _register_all() -> None:
    for name, source, change in ("paper", "countable", others_as_background), ("global", "clusters", parts_as_objects):
        for split in ("train", "val", "test"):
            derived, original = f"wgisd_{name}_{split}", f"wgisd_{source}_{split}"
            register_labels(derived, partial(lambda f, n: f(dataset_labels(n)), change, original))
            terms = MetadataCatalog.get(original)
            MetadataCatalog.get(derived).set(credit=terms.credit, licence=terms.licence)


_register_all()
