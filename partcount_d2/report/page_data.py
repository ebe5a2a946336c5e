"""What the page knows of each photo. templates/data.js reads it."""

from collections.abc import Iterator
from typing import Any

from ..field.plot_means import CountedObject
from ..inference.tables import PhotoResult, at_edge
from ..labels.model import Category, Object, Photo
from ..metrics.summary import Outcome, Pair
from .pictures import photo_key


def photo_record(result: PhotoResult, truth: Photo | None, outlines: bool) -> dict[str, Any]:
    photo, true_objects = result.photo, truth.objects if truth else []
    true_index = {id(true): index for index, true in enumerate(true_objects)}
    pairs = _matches(photo, truth, outlines) if truth else []
    matches = {id(obj): true_index[id(true)] for obj, true in pairs}
    # Lists, because keys would make the page of 5,000 photos three times as large.
    objects = [
        [*_detection(obj), obj.count, obj.interval, int(at_edge(obj, photo)), actual, matches.get(id(obj))]
        for obj, actual in result.with_actual()
    ]
    return {
        "name": result.name,
        "key": photo_key(result.name),
        "group": photo.group,
        "error": result.error,
        "width": photo.width,
        "height": photo.height,
        "objects": objects,
        "truth": [{"box": _box(true), "count": true.count} for true in true_objects],
        "exhaustive": truth is None or truth.exhaustive,
    }


def counted_objects(result: PhotoResult, categories: list[Category]) -> Iterator[CountedObject]:
    """As they stand in objects.csv, so that the page's means are those of `partcount summarize`."""
    for obj, actual in result.with_actual():
        name, cut = categories[obj.category].name, at_edge(obj, result.photo)
        yield CountedObject(result.name, name, obj.count or 0, round(obj.score, 4), cut, actual)


def counted_photo(result: PhotoResult, category: Category) -> CountedObject:
    """Where no parts are counted, a photo takes an object's place in the means, and its objects are the count."""
    return CountedObject(result.name, category.name, len(result.photo.objects))


def _matches(photo: Photo, truth: Photo, by_masks: bool) -> list[Pair]:
    from ..metrics.mask_recall import MaskOutcome  # `predict` has no labels, and starts without pycocotools

    return (MaskOutcome if by_masks else Outcome)(truth, [], photo.objects).matches()


def _detection(obj: Object) -> tuple[list[int], int, float]:
    return _box(obj), obj.category, round(obj.score, 4)


def _box(obj: Object) -> list[int]:
    return [round(side) for side in obj.box]
