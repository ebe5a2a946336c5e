"""The one label reader."""

from pathlib import Path

from .coco import read_coco
from .model import Labels
from .options import LabelOptions

__all__ = ["LabelOptions", "read_labels"]


def read_labels(path: Path, options: LabelOptions = LabelOptions()) -> Labels:  # noqa: B008
    labels = read_coco(path, options.images)
    for photo in labels.photos:
        photo.exhaustive &= options.exhaustive
    return labels
