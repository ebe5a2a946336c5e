"""Joins what the label files say into one markup per photo, with the photo's path and size."""

import os
import re
from pathlib import Path

from ..errors import InputError
from ..photos import photo_size
from .doubts import Doubt, Doubts
from .markup import Document, Markup, Shape
from .photo_finder import PhotoFinder, is_namesake, only_match
from .photo_names import PhotoNames


def place_markups(documents: list[Document], labels: Path, images: Path | None, doubts: Doubts) -> dict[Path, Markup]:
    markups = [markup for document in documents if not document.adds_dots for markup in document.markups]
    finder = PhotoFinder(labels, images, [markup.name for markup in markups])
    placed: dict[str, tuple[Path, Markup]] = {}
    for markup in markups:
        if not markup.name.strip() or re.search(r"[\x00-\x1f]", markup.name):
            raise InputError(f"{markup.source}: {markup.name!r} is not the name of a photo")
        stated, found = finder.stated(markup), finder.find(markup)
        if found is None:
            doubts.add(Doubt.MISSING_PHOTO, stated)
        else:
            if found.name != stated.name and not markup.relative:
                doubts.add(Doubt.OTHER_PHOTO, f"{markup.name} is {found}")
            _take_size(markup, found, doubts)
        path = found or stated
        first = placed.setdefault(os.path.abspath(path), (path, markup))[1]
        if first is not markup:
            _join(first, markup, path)
    photos = dict(placed.values())
    for document in documents:
        if document.adds_dots and document.markups:
            _add_dots(document, photos, doubts)
    return photos


def _take_size(markup: Markup, path: Path, doubts: Doubts) -> None:
    if markup.width > 0 and markup.height > 0:
        return
    try:
        markup.width, markup.height = photo_size(path)
    except InputError as error:
        doubts.add(Doubt.UNREADABLE_PHOTO, error)
        return
    if markup.relative:
        markup.shapes = [_scaled(shape, (markup.width, markup.height)) for shape in markup.shapes]
        markup.relative = False


def _scaled(shape: Shape, size: tuple[int, int]) -> Shape:
    def pixels(values: tuple[float, ...] | list[float]) -> list[float]:
        return [round(value * size[index % 2], 2) for index, value in enumerate(values)]

    x1, y1, x2, y2 = pixels(shape.box or ())
    outline = list(map(pixels, shape.outline)) if isinstance(shape.outline, list) else None
    dots = None if shape.dots is None else [(x, y) for x, y in map(pixels, shape.dots)]
    return Shape(shape.label, (x1, y1, x2, y2), outline, dots, score=shape.score)


def _join(first: Markup, second: Markup, path: Path) -> None:
    """One file may hold a photo's boxes and another its dots. Two sets of boxes would double its objects."""
    if all(any(shape.box for shape in markup.shapes) for markup in (first, second)):
        names = " and ".join(f"as {markup.name!r} in {markup.source}" for markup in (first, second))
        raise InputError(f"{path} is labelled twice: {names}. Remove one, or name a single label file.")
    for shape in second.shapes:  # its groups are its own
        shape.key = None if shape.key is None else (second.source, shape.key)
        shape.links = tuple((second.source, link) for link in shape.links)
    first.shapes += second.shapes
    first.exhaustive &= second.exhaustive
    first.group = first.group or second.group


def _add_dots(table: Document, photos: dict[Path, Markup], doubts: Doubts) -> None:
    by_path, source = PhotoNames(photos), table.markups[0].source
    by_name: dict[str, list[Path]] = {}
    for path, markup in photos.items():
        by_name.setdefault(markup.name, []).append(path)
    known = 0
    for dots in table.markups:
        alike = by_name.get(dots.name) or by_path.matches(dots.name, from_spreadsheet=True)
        found = only_match(alike, dots.name, source)
        known += found is not None
        if found is None or photos[found].relative or is_namesake(found, dots.name):
            doubts.add(Doubt.UNKNOWN_PHOTO, dots.name, sum(len(shape.dots or ()) for shape in dots.shapes))
        else:
            photos[found].shapes += dots.shapes
    if photos and not known:
        raise InputError(
            f"{source}: names none of the labels' photos. It has {table.markups[0].name!r}, "
            f"and they have {next(iter(photos)).name!r}."
        )
