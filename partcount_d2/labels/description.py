"""What was understood of labels, and what is doubtful in them, as text."""

from statistics import median

from .doubts import Doubts
from .model import Category, Labels, Object


def describe_labels(labels: Labels) -> str:
    photos = labels.photos
    partial, strays = sum(not p.exhaustive for p in photos), sum(len(p.stray_parts) for p in photos)
    groups = len({photo.group for photo in photos} - {""})
    lines = [
        _some(len(photos), "photo")
        + (f" in {_some(groups, 'group')}" if groups else "")
        + (f", {partial} not exhaustive" if partial else "")
    ]
    by_class: list[list[Object]] = [[] for _ in labels.categories]
    for photo in photos:
        for obj in photo.objects:
            by_class[obj.category].append(obj)
    lines += map(_describe_class, labels.categories, by_class)
    if not labels.categories:
        lines.append("0 objects: each needs a box or an outline")
    if strays:
        lines.append(f"{_some(strays, 'stray dot')}, of no boxed object")
    return "\n".join(lines)


def _describe_class(category: Category, objects: list[Object]) -> str:
    counts = [obj.count for obj in objects if obj.count is not None]
    undotted = sum(obj.count is not None and obj.parts is None for obj in objects)
    lines = [f"{category.name}: {_some(len(objects), 'object')}"]
    if counts:
        lines[0] += f" with {_some(sum(counts), 'part')}" + (f" ({category.part})" if category.part else "")
    if len(counts) > 1:
        lines.append(f"{len(counts)} counted: {min(counts)} to {max(counts)} parts each, median {median(counts):g}")
    if undotted:
        lines.append(f"{undotted} with a count but no dots")
    if outlined := sum(bool(obj.outline) for obj in objects):
        lines.append(f"{outlined} with an outline")
    if len(counts) < len(objects):
        lines.append(f"{len(objects) - len(counts)} not dotted, so not counted")
    return "\n  ".join(lines)


def describe_doubts(doubts: Doubts, most_places: int | None = None) -> str:
    lines = []
    for kind in doubts.kinds():
        places = doubts.places[kind]
        lines.append(f"{kind.value}: {places.total()}")
        shown = places.most_common(most_places)
        lines += [f"  {place}" + (f" ({times})" if times > 1 else "") for place, times in shown]
        if len(shown) < len(places):
            lines.append(f"  and {len(places) - len(shown)} more")
    return "\n".join(lines) or "Nothing is doubtful."


def _some(number: int, noun: str) -> str:
    return f"{number} {noun}" + "s" * (number != 1)
