"""Divides a user's labelled photos into training and validation, and says what they lack."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from hashlib import file_digest
from pathlib import Path

from ..errors import InputError
from ..labels.masks import require_masks
from ..labels.model import Category, Labels, Object, Photo

MIN_PHOTOS = 3
MIN_COUNTED = 10  # objects to train on
_VAL_SHARE = 0.15
_MOST_VAL_PHOTOS = 40
_INTERVAL_OBJECTS = 12  # an interval needs 9 that were found
_LARGEST_VAL_SHARE = 0.34


@dataclass
class Split:
    train: Labels
    val: Labels
    seen: list[str]  # digests of the photos that the model will have trained on


def split_labels(
    labels: Labels, val: Labels | None, source: Path, seen: Collection[str] = (), classes: Collection[Category] = ()
) -> Split:
    """Neither a copy of a training photo nor a photo that is `seen` by the starting model validates.

    Classes without objects are left out. Those among `classes`, the starting model's, come first and in its order.
    """
    outlines = teaches_outlines(labels)
    boxed = sum(bool(photo.objects) for photo in labels.photos)
    if boxed < MIN_PHOTOS - bool(val):
        raise InputError(
            f"{source}: only {boxed} of its photos have a boxed object. Training needs at least {MIN_PHOTOS}, "
            "since some are held out to check the model; 30 is a good start."
        )
    digests = {photo.path: _digest(photo.path) for photo in labels.photos + (val.photos if val else [])}
    if val is None:
        chosen = _hold_out(labels.photos, digests, set(seen))
        if not _counted(chosen) and _counted(labels.photos):
            raise InputError(
                f"{source}: no counted photo can be held out to check the model. Dot or count the parts in at least "
                "2 photos" + (", one of which the --from model was not trained on." if seen else ".")
            )
        held = {digests[photo.path] for photo in chosen}
        val = replace(labels, photos=chosen)
        labels = replace(labels, photos=[photo for photo in labels.photos if digests[photo.path] not in held])
    trained = {*seen, *(digests[photo.path] for photo in labels.photos)}
    if leaked := [photo.path for photo in val.photos if digests[photo.path] in trained]:
        raise InputError(
            f"--val: {len(leaked)} of its photos, such as {leaked[0]}, are also training photos"
            f"{' of this or the --from model' if seen else ''}, and would flatter the model. Take them out of --val."
        )
    if outlines:
        _require_outlined(labels, val, source)
    else:
        _require_counted(labels, val, source)
    categories = _used_categories(labels, [_key(category) for category in classes])
    return Split(_in_classes(labels, categories), _in_classes(val, categories), sorted(trained))


def teaches_outlines(labels: Labels) -> bool:
    """Whether they have masks and no parts."""
    return not _counted(labels.photos) and any(obj.outline for obj in objects_of(labels.photos))


def _require_outlined(labels: Labels, val: Labels, source: Path) -> None:
    require_masks(labels, source)
    require_masks(val, "The validation photos")
    if len(names := [category.name for category in _used_categories(labels, [])]) > 1:
        raise InputError(
            f"{source}: has masks and no parts, and a model that outlines knows one class, not {names}. "
            "Choose it with --object."
        )
    if (outlined := len(objects_of(labels.photos))) < MIN_COUNTED:
        raise InputError(
            f"{source}: only {outlined} objects to train on. Outline at least {MIN_COUNTED - outlined} more; "
            "500 objects is a good start."
        )
    if not objects_of(val.photos):
        raise InputError(f"{source}: no photo with an object is left to check the model. Outline more, or give --val.")


def _require_counted(labels: Labels, val: Labels, source: Path) -> None:
    if (counted := _counted(labels.photos)) < MIN_COUNTED:
        raise InputError(
            f"{source}: only {counted} objects to train on have dots or a count ({_counted(val.photos)} more check the "
            f"model). Dot or count the parts of at least {MIN_COUNTED - counted} more; 100 objects is a good start. "
            "`partcount check` shows what was read."
        )
    if not _counted(val.photos):
        raise InputError("--val: none of its objects has dots or a count, so it cannot check the counts.")


def objects_of(photos: list[Photo]) -> list[Object]:
    return [obj for photo in photos for obj in photo.objects]


def _hold_out(photos: list[Photo], digests: dict[Path, str], seen: set[str]) -> list[Photo]:
    """A share of each kind of photo. The digests order them, so neither names nor the file's order matter."""
    free = sorted({digests[photo.path]: photo for photo in photos}.values(), key=lambda photo: digests[photo.path])
    total, held = len(free), list[Photo]()
    share = min(_VAL_SHARE, _MOST_VAL_PHOTOS / total)

    def hold(kind: Callable[[Photo], bool], wanted: Callable[[int], bool]) -> None:
        for photo in [photo for photo in free if kind(photo) and digests[photo.path] not in seen]:
            if wanted(sum(map(kind, held))) and _can_spare(photo, free):
                free[:] = [other for other in free if other is not photo]
                held.append(photo)

    def is_counted(photo: Photo) -> bool:
        return _counted([photo]) > 0

    def judges_threshold(photo: Photo) -> bool:
        return photo.exhaustive and bool(photo.objects)

    counted = sum(map(is_counted, free))
    hold(is_counted, lambda taken: taken < max(1, round(share * counted)))
    hold(is_counted, lambda taken: _counted(held) < _INTERVAL_OBJECTS and taken + 1 <= _LARGEST_VAL_SHARE * counted)
    hold(lambda photo: not is_counted(photo), lambda taken: taken < round(share * (total - counted)))
    hold(judges_threshold, lambda taken: taken < 1)
    return held


def _can_spare(photo: Photo, photos: list[Photo]) -> bool:
    """Whether the other photos still teach all that this one does: its classes, counts and background."""

    def lessons(one: Photo) -> set[int | str]:
        found = {"background": one.exhaustive, "counts": _counted([one]) > 0}
        return {obj.category for obj in one.objects} | {name for name, shown in found.items() if shown}

    return all(any(lesson in lessons(other) for other in photos if other is not photo) for lesson in lessons(photo))


def _used_categories(labels: Labels, first: list[str]) -> list[Category]:
    used = [labels.categories[index] for index in sorted({obj.category for obj in objects_of(labels.photos)})]
    return sorted(used, key=lambda category: first.index(_key(category)) if _key(category) in first else len(first))


def _in_classes(labels: Labels, categories: list[Category]) -> Labels:
    used = {obj.category for obj in objects_of(labels.photos)}
    known = {_key(category): index for index, category in enumerate(categories)}
    indices = {old: 0 if len(used) == len(known) == 1 else known.get(_key(labels.categories[old]), -1) for old in used}
    if unknown := [labels.categories[old].name for old, new in indices.items() if new < 0]:
        raise InputError(f"--val: no training photo has the class {unknown[0]!r}. Label some, or take it out of --val.")
    photos = [
        replace(photo, objects=[replace(obj, category=indices[obj.category]) for obj in photo.objects])
        for photo in labels.photos
    ]
    return Labels(categories, photos)


def _key(category: Category) -> str:
    return category.name.strip().casefold()


def _counted(photos: list[Photo]) -> int:
    return sum(obj.count is not None for obj in objects_of(photos))


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return file_digest(file, "sha256").hexdigest()[:16]
