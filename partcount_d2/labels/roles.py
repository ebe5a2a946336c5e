"""Decides which labels mark objects and which mark parts, or says that the user must."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.spatial import KDTree

from ..errors import InputError
from .assignment import pairs_within
from .markup import STRAY_LABEL, Document, Markup, Shape, label_key
from .model import UNNAMED_PART, Category
from .options import LabelOptions

_UNNAMED_OBJECT = "object"
# An area lies in another if its centre does, and if it covers less than this share of it.
_SMALL = 0.5
_LABELS_SHOWN = 12


@dataclass
class Roles:
    """Labels are given by their keys."""

    categories: list[Category]
    category_ids: list[int | str]
    classes: dict[str, int]  # areas that are objects, with their category's index
    part_areas: set[str]  # areas that are parts
    part_dots: set[str]
    classes_of_part: dict[str, frozenset[int]]  # filled only where the classes have different parts


class _Census:
    """How often each label is used, how it is spelt, and what the files declare of it."""

    def __init__(self, documents: list[Document], markups: list[Markup], source: Path) -> None:
        self._source = source
        self.areas: Counter[str] = Counter()
        self.dots: Counter[str] = Counter()
        self._spellings: dict[str, Counter[str]] = defaultdict(Counter)
        uses = Counter((s.label, s.box is None, len(s.dots or ())) for markup in markups for s in markup.shapes)
        for (label, is_dots, dots), times in uses.items():
            (self.dots if is_dots else self.areas)[label_key(label)] += times * (dots if is_dots else 1)
            self._spellings[label_key(label)][" ".join(label.split())] += times
        del self.dots[STRAY_LABEL]
        self.has_unnamed_dots = "" in self.dots or any(dots and not is_dots for _, is_dots, dots in uses)

        self.declared: dict[str, tuple[int | str, str]] = {}  # a class's id and name
        self.part_names: dict[str, str] = {}
        for document in documents:
            for id_, category in document.classes:
                self.declared.setdefault(label_key(category.name), (id_, " ".join(category.name.split())))
            self.part_names |= {label_key(c.name): c.part for _, c in document.classes if c.part} | document.part_names

    def name(self, key: str) -> str:
        """As declared, or else the commonest spelling, and among equals the one in lower case."""
        if key in self.declared:
            return self.declared[key][1]
        return max(self._spellings[key].items(), key=lambda pair: pair[::-1])[0]

    def refusal(self, problem: str) -> InputError:
        uses = [(times, key, "box" if times == 1 else "boxes") for key, times in self.areas.items()]
        uses += [(times, key, "dot" if times == 1 else "dots") for key, times in self.dots.items()]
        listed = [f"{self.name(key)!r} ({times} {kind})" for times, key, kind in sorted(uses, reverse=True)]
        shown = ", ".join(listed[:_LABELS_SHOWN]) + (", ..." if len(listed) > _LABELS_SHOWN else "")
        return InputError(f"{self._source}: {problem}. Its labels are {shown or 'none'}.")


def decide_roles(documents: list[Document], markups: list[Markup], options: LabelOptions, source: Path) -> Roles:
    census = _Census(documents, markups, source)
    objects, parts = _chosen_labels(census, options)
    part_dots = {key for key in census.dots if not parts or key in parts or not key}
    part_areas = {key for key in parts or map(label_key, census.part_names.values()) if key in census.areas}
    part_areas -= {*objects, *census.part_names}
    if set(census.areas) == part_areas & part_dots:  # one label for the boxes and the dots
        part_areas = set()
    keys = _class_labels(census, markups, set(objects), part_areas)

    held = _parts_held(markups, keys, part_dots, part_areas)
    part_of = {key: counts.most_common(1)[0][0] for key, counts in held.items() if counts}
    in_use = {part for counts in held.values() for part in counts}
    one_each = in_use == set(part_of.values())
    pooled = not one_each and len(in_use - {""}) > 1
    if pooled and not parts and not _are_keypoints(markups):
        raise census.refusal("its objects hold dots of several labels. Say which mark the parts, with --part NAME")

    categories = []
    for key in keys:
        drawn = census.name(part_of[key]) if key in part_of and not pooled else None
        part = census.part_names.get(key) or drawn or next(iter(parts.values()), None)
        name = census.name(key) or objects.get("", _UNNAMED_OBJECT)
        categories.append(Category(name, None if part == UNNAMED_PART else part))
    ids = [census.declared[key][0] for key in keys if key in census.declared]
    classes = {key: index for index, key in enumerate(keys)}
    classes_of_part = {
        part: frozenset(classes[key] for key in keys if part_of.get(key, part) == part)
        for part in (in_use if one_each and len(in_use) > 1 else ())
    }
    ids = ids if len(set(ids)) == len(keys) else list(range(1, len(keys) + 1))
    return Roles(categories, ids, classes, part_areas, part_dots, classes_of_part)


def _chosen_labels(census: _Census, options: LabelOptions) -> tuple[dict[str, str], dict[str, str]]:
    """What --object and --part name, by key. Where those have no label, an option's one value is their name."""
    objects, parts = ({label_key(name): name.strip() for name in o or ()} for o in (options.objects, options.parts))
    if len(objects) == 1 and set(census.areas) == {""}:
        objects = {"": next(iter(objects.values()))}
    if unknown := [name for key, name in objects.items() if key not in {*census.areas, *census.declared}]:
        raise census.refusal(f"no box has the label {unknown[0]!r} that --object names")
    known = {*census.areas, *census.dots, *map(label_key, census.part_names.values())}
    unknown = [name for key, name in parts.items() if key not in known]
    only_objects = not census.dots and len(census.areas.keys() - objects.keys()) <= (0 if objects else 1)
    if unknown and not ((census.has_unnamed_dots or only_objects) and len(parts) == 1):
        raise census.refusal(f"nothing has the label {unknown[0]!r} that --part names")
    return objects, parts


def _class_labels(census: _Census, markups: list[Markup], chosen: set[str], part_areas: set[str]) -> list[str]:
    """In the declared order, and then by name, so that two files agree."""
    others = part_areas | (set(census.dots) - set(census.areas))
    keys = [key for key in (*census.declared, *sorted(set(census.areas) - set(census.declared))) if key not in others]
    if chosen:
        return [key for key in keys if key in chosen]
    # A COCO file with counts is one of ours, which holds only objects.
    if len(keys) < 2 or (census.declared and any(s.count is not None for markup in markups for s in markup.shapes)):
        return keys
    if (inner := _mostly_inside_others(markups, census, set(keys) - set(census.part_names))) is not None:
        raise census.refusal(
            f"the boxes labelled {census.name(inner)!r} lie inside others. Say which label marks the objects and "
            "which their parts, with --object NAME and --part NAME"
        )
    return keys


def _areas(markup: Markup) -> tuple[list[Shape], np.ndarray]:
    shapes = [shape for shape in markup.shapes if shape.box]
    return shapes, np.array([shape.box for shape in shapes]).reshape(-1, 4)


def _mostly_inside_others(markups: list[Markup], census: _Census, suspects: set[str]) -> str | None:
    """A label whose areas look like the parts of another's. Areas with parts of their own are objects."""
    inside: Counter[str] = Counter()
    for shapes, boxes in map(_areas, markups if suspects else ()):
        keys = np.array([label_key(shape.label) for shape in shapes])
        if len(set(keys)) > 1:
            outer, inner, _ = pairs_within(boxes, KDTree((boxes[:, :2] + boxes[:, 2:]) / 2))
            sizes = (boxes[:, 2:] - boxes[:, :2]).prod(axis=1)
            nested = np.unique(inner[(keys[inner] != keys[outer]) & (sizes[inner] < _SMALL * sizes[outer])])
            inside.update(keys[index] for index in nested if shapes[index].count is shapes[index].dots is None)
    return next((key for key, times in inside.most_common() if key in suspects and 2 * times > census.areas[key]), None)


def _parts_held(markups: list[Markup], keys: list[str], dots: set[str], areas: set[str]) -> dict[str, Counter[str]]:
    """For each class, how many parts of each label lie in its boxes."""
    if len(dots | areas) < 2:
        return {key: Counter(dots | areas) for key in keys}
    held: dict[str, Counter[str]] = {key: Counter() for key in keys}
    for markup in markups:
        (shapes, boxes), parts = _areas(markup), list(_parts(markup, dots, areas))
        if shapes and parts:
            box, part, _ = pairs_within(boxes, KDTree([dot for _, dot in parts]))
            for box_index, part_index in zip(box.tolist(), part.tolist(), strict=True):
                if (key := label_key(shapes[box_index].label)) in held:
                    held[key][parts[part_index][0]] += 1
    return held


def _parts(markup: Markup, dots: set[str], areas: set[str]) -> Iterator[tuple[str, tuple[float, float]]]:
    for shape in markup.shapes:
        if (key := label_key(shape.label)) in (areas if shape.box else dots):
            yield from ((key, dot) for dot in shape.as_dots())


def _are_keypoints(markups: list[Markup]) -> bool:
    """Each dot is linked to an object and has a label of its own there, as "nose" and "left eye" have."""
    for markup in markups:
        dots = [(shape.links, shape.label) for shape in markup.shapes if not shape.box for _ in shape.as_dots()]
        if len(set(dots)) < len(dots) or not all(links for links, _ in dots):
            return False
    return True
