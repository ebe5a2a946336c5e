"""The boxes that a label file gives the photos, for counting without the detector."""

import os
from dataclasses import replace
from pathlib import Path

from ..errors import InputError
from ..labels.model import Category, Photo
from ..labels.options import LabelOptions
from ..labels.reading import read_labels
from .inputs import root_of
from .scoring import in_model_classes


def given_boxes(
    photos: dict[str, Path], source: Path, options: LabelOptions, categories: list[Category]
) -> dict[str, Photo]:
    """The labels of each photo that has some, by its name.

    They must be of that very file: cameras repeat their file names, so a namesake elsewhere may be another photo.
    """
    labels = read_labels(source, options)
    if options.images is None and not any(photo.path.is_file() for photo in labels.photos):
        labels = read_labels(source, replace(options, images=root_of(photos)))
    by_file = {os.path.realpath(photo.path): photo for photo in in_model_classes(labels, categories, source)}
    given = {name: by_file[file] for name, path in photos.items() if (file := os.path.realpath(path)) in by_file}
    if not given:
        example = f", but others, such as {labels.photos[0].path}" if labels.photos else ""
        raise InputError(
            f"{source}: labels none of these photos{example}. If these are the same photos, name their folder "
            "with --images."
        )
    return given
