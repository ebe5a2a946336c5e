"""From one photo's shapes to its objects, each with its parts."""

from collections import defaultdict
from collections.abc import Hashable
from pathlib import Path

import numpy as np

from .assignment import NOBODY, assign_dots
from .doubts import Doubt, Doubts
from .markup import STRAY_LABEL, Markup, Point, Shape, label_key
from .model import Object, Photo
from .outlines import joined
from .roles import Roles

_FARTHEST = 1e6  # pixels


def build_photo(path: Path, markup: Markup, roles: Roles, doubts: Doubts) -> Photo:
    areas, parts, strays = _sort_shapes(markup, roles, doubts)
    objects = [_object(pieces, roles) for pieces in _instances(areas)]
    photo = Photo(path, markup.width, markup.height, [obj for _, obj in objects], markup.group, markup.exhaustive)
    photo.id = markup.id
    stated = [obj.count for obj in photo.objects]
    loose = _follow_links(objects, parts, markup.name, doubts)
    for label, dots in _by_claimants(loose, roles).items():
        claimants = [obj for obj in photo.objects if label is None or obj.category in roles.classes_of_part[label]]
        strays += _assign(claimants, dots, markup.name, doubts)
    photo.stray_parts = np.array(strays, float).reshape(-1, 2)

    for obj, count in zip(photo.objects, stated, strict=True):
        if obj.parts is not None:
            obj.count = len(obj.parts)
            doubts.add(Doubt.OTHER_COUNT, markup.name, bool(count) and count != obj.count)
        elif count == 0:
            obj.parts = np.zeros((0, 2))
    if not objects and photo.exhaustive:
        photo.exhaustive = not parts
        doubts.add(Doubt.ONLY_DOTS if parts else Doubt.NO_OBJECTS, markup.name)
    if parts:
        doubts.add(Doubt.NO_DOTS, markup.name, sum(obj.count is None for obj in photo.objects))
    return photo


def _sort_shapes(markup: Markup, roles: Roles, doubts: Doubts) -> tuple[list[Shape], list[Shape], list[Point]]:
    """The areas of objects, the shapes of parts, and the dots that the file calls stray."""
    areas, parts = [], []
    strays: list[Point] = []
    for shape in markup.shapes:
        key = label_key(shape.label)
        if shape.box and key in roles.classes:
            if shape.box[0] < shape.box[2] and shape.box[1] < shape.box[3]:
                areas.append(shape)
            else:
                doubts.add(Doubt.NO_AREA, f"{markup.name}: {shape.label!r} at {shape.box[0]:g}, {shape.box[1]:g}")
        elif key in (roles.part_areas if shape.box else roles.part_dots):
            parts.append(shape)
        elif key == STRAY_LABEL and not shape.box:
            strays += shape.as_dots()
        else:
            doubts.add(Doubt.OTHER_LABEL, repr(shape.label), len(shape.as_dots()))
    coordinates = [
        np.ravel([s.box for s in markup.shapes if s.box]),
        np.ravel([d for s in markup.shapes for d in s.dots or ()]),
    ]
    if (farthest := np.abs(np.concatenate(coordinates)).max(initial=0)) > _FARTHEST:
        raise ValueError(f"the coordinate {farthest:g} lies in no photo")
    return areas, parts, strays


def _instances(areas: list[Shape]) -> list[list[Shape]]:
    """The outlines of one label in one group are one object, with that group's box if it has just one."""
    groups: dict[Hashable, list[Shape]] = defaultdict(list)
    for index, shape in enumerate(areas):
        groups[index if shape.key is None else (shape.key, label_key(shape.label))].append(shape)
    instances = []
    for pieces in groups.values():
        instances += [[piece] for piece in pieces] if sum(not piece.outline for piece in pieces) > 1 else [pieces]
    return instances


def _object(pieces: list[Shape], roles: Roles) -> tuple[Hashable, Object]:
    """With the key that its parts link to."""
    main = min(pieces, key=lambda piece: bool(piece.outline))
    assert main.box
    obj = Object(main.box, roles.classes[label_key(main.label)], main.count, score=main.score, outline=main.outline)
    if main.dots is not None:
        obj.parts = np.array(main.dots, float).reshape(-1, 2)
    if len(pieces) > 1:
        obj.outline = joined([piece.outline for piece in pieces if piece.outline])
        obj.count = next((piece.count for piece in (main, *pieces) if piece.count is not None), None)
        if main.outline:
            x1, y1, x2, y2 = zip(*(piece.box or () for piece in pieces), strict=True)
            obj.box = min(x1), min(y1), max(x2), max(y2)
    return main.key, obj


def _follow_links(objects: list[tuple[Hashable, Object]], parts: list[Shape], name: str, doubts: Doubts) -> list[Shape]:
    """Gives objects the parts that are linked to them, and returns the others."""
    by_key, loose = defaultdict(list), []
    linked: dict[int, list[Point]] = defaultdict(list)
    for index, (key, _) in enumerate(objects):
        by_key[key].append(index)
    for shape in parts:
        owners = {index for link in shape.links for index in by_key.get(link, ())}
        if len(owners) == 1:
            linked[owners.pop()].extend(shape.as_dots())
        else:
            doubts.add(Doubt.BROKEN_LINK, name, len(shape.as_dots()) if shape.links else 0)
            loose.append(shape)
    for index, dots in linked.items():
        if dots:
            _add_parts(objects[index][1], np.array(dots, float))
    return loose


def _by_claimants(loose: list[Shape], roles: Roles) -> dict[str | None, list[Point]]:
    """Dots by their label where that tells which classes may have them, and the rest under None."""
    groups: dict[str | None, list[Point]] = defaultdict(list)
    for shape in loose:
        groups[key if (key := label_key(shape.label)) in roles.classes_of_part else None] += shape.as_dots()
    return groups


def _assign(objects: list[Object], loose: list[Point], name: str, doubts: Doubts) -> list[Point]:
    """Gives the dots to the objects by position, and returns those that none holds."""
    taken = {(x, y) for obj in objects if obj.parts is not None for x, y in obj.parts.tolist()}
    dots = np.array([dot for dot in dict.fromkeys(map(tuple, loose)) if dot not in taken], float).reshape(-1, 2)
    assignment = assign_dots(objects, dots)
    order = np.argsort(assignment.owners, kind="stable")
    strays, *shares = np.split(dots[order], np.searchsorted(assignment.owners[order], np.arange(len(objects))))
    for obj, share in zip(objects, shares, strict=True):
        if len(share):
            _add_parts(obj, share)
    doubts.add(Doubt.REPEATED_DOT, name, len(loose) - len(dots))
    doubts.add(Doubt.NO_BOX, name, (assignment.owners == NOBODY).sum())
    doubts.add(Doubt.TWO_BOXES, name, assignment.contested)
    doubts.add(Doubt.SPILL_OVER, name, len(assignment.spilled_into))
    return strays.tolist()


def _add_parts(obj: Object, dots: np.ndarray) -> None:
    obj.parts = dots if obj.parts is None else np.concatenate([obj.parts, dots])
