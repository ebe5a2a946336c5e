"""Sets the classes of labels beside those of a model, or of its results."""

from collections.abc import Sequence

from .markup import label_key
from .model import Labels


def match_classes(labels: Labels, known: Sequence[str]) -> dict[int, int | None]:
    """For each class in use, its index in `known`. They go by name, except that one class is the one known class."""
    used = {obj.category for photo in labels.photos for obj in photo.objects}
    if len(used) == len(known) == 1:
        return dict.fromkeys(used, 0)
    indices = {label_key(name): index for index, name in enumerate(known)}
    return {index: indices.get(label_key(labels.categories[index].name)) for index in used}
