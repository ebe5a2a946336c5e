#!/usr/bin/env python
"""Strip the links and masks from dotted labels, give the dots out again by position, and compare with their owners."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import typer
from markdown_table import print_table
from messages import plain_errors

from partcount_d2.labels.assignment import NOBODY, assign_dots
from partcount_d2.labels.coco import read_coco
from partcount_d2.labels.model import Object, Photo, boxes_of

Rule = Callable[[np.ndarray, np.ndarray], np.ndarray]  # from boxes and dots to each dot's box


def by_least(cost: Callable[[np.ndarray, np.ndarray], np.ndarray]) -> Rule:
    def rule(boxes: np.ndarray, dots: np.ndarray) -> np.ndarray:
        halves = (boxes[:, 2:] - boxes[:, :2]) / 2
        offsets = np.abs(dots[:, None] - boxes[:, :2] - halves) / halves
        inside = (offsets <= 1).all(axis=2)
        return np.where(inside.any(axis=1), np.where(inside, cost(offsets, halves), np.inf).argmin(axis=1), NOBODY)

    return rule


RULES: dict[str, Rule] = {
    "the smallest box": by_least(lambda offsets, halves: halves.prod(axis=1)),
    "the nearest centre": by_least(lambda offsets, halves: (offsets**2).sum(axis=2)),
    "ours": lambda boxes, dots: assign_dots([Object(tuple(box)) for box in boxes], dots).owners,
}


def compare(labels: Path, seed: int = 0) -> None:
    photos = [photo for photo in read_coco(labels).photos if photo.total_parts]
    rows = [["clusters dotted", "rule", "dots right", "MRD", "dotted boxes counted", "undotted boxes wrongly counted"]]
    for dotted, share in ("all", 1.0), ("a random half", 0.5):
        random = np.random.default_rng(seed)
        cases = [_loose_dots(photo, random.random(len(photo.objects)) < share, share == 1) for photo in photos]
        rows += [[dotted, name, *_scores(rule, cases)] for name, rule in RULES.items()]
    print_table(rows)


def _loose_dots(photo: Photo, kept: np.ndarray, with_strays: bool) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The boxes, the dots of the kept objects, and their true owners."""
    groups = {index: obj.parts for index, obj in enumerate(photo.objects) if obj.parts is not None and kept[index]}
    groups[NOBODY] = photo.stray_parts if with_strays else np.zeros((0, 2))
    owners = np.repeat(list(groups), list(map(len, groups.values())))
    return boxes_of(photo.objects), np.concatenate(list(groups.values())), owners


def _scores(rule: Rule, cases: list[tuple[np.ndarray, np.ndarray, np.ndarray]]) -> list[str]:
    right, counts = [], []
    for boxes, dots, owners in cases:
        given = rule(boxes, dots)
        right.append(given == owners)
        counts.append([np.bincount(each + 1, minlength=len(boxes) + 1)[1:] for each in (owners, given)])
    true, found = np.concatenate(counts, axis=1)
    both = (true > 0) & (found > 0)
    return [
        f"{np.concatenate(right).mean():.1%}",
        f"{np.mean(abs(found - true)[both] / true[both]):.1%}",
        f"{both.sum()} of {(true > 0).sum()}",
        f"{((true == 0) & (found > 0)).sum()} of {(true == 0).sum()}",
    ]


if __name__ == "__main__":
    with plain_errors():
        typer.run(compare)
