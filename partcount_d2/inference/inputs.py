"""Finds the photos among the files and folders that a user names."""

import os
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import filterfalse
from os import PathLike
from pathlib import Path

from ..errors import InputError
from ..photos import PHOTO_SUFFIXES
from .output_folder import REPORT_PICTURE, holds_overlays, written_in


def find_photos(inputs: Iterable[str | PathLike[str]]) -> dict[str, Path]:
    """Each photo by its name: its path under the deepest folder that holds all the inputs."""
    paths = [Path(os.path.abspath(given)) for given in inputs]
    outputs_in = cache(written_in)

    def is_output(path: Path) -> bool:
        return path.name.endswith(REPORT_PICTURE) or any(path in outputs_in(folder) for folder in path.parents)

    photos = set()
    for path in paths:
        if not path.exists():
            raise InputError(f"{path}: no such file or folder")
        photos |= set(filterfalse(is_output, _walk(path, frozenset()) if path.is_dir() else [path]))
    if not photos:
        raise InputError(
            f"No photos ({', '.join(sorted(PHOTO_SUFFIXES))}), other than partcount's own pictures, "
            f"in {', '.join(map(str, paths))}"
        )
    root = os.path.commonpath([path if path.is_dir() else path.parent for path in paths])
    return {photo.relative_to(root).as_posix(): photo for photo in sorted(photos)}


def root_of(photos: dict[str, Path]) -> Path:
    """The folder that the names from `find_photos` start in."""
    name, path = next(iter(photos.items()))
    return path.parents[name.count("/")]


def name_photos(photos: list[Path]) -> list[str]:
    """The names that `find_photos` gives these files, in their order."""
    paths = [Path(os.path.abspath(photo)) for photo in photos]
    root = os.path.commonpath([path.parent for path in paths]) if paths else ""
    return [path.relative_to(root).as_posix() for path in paths]


def _walk(folder: Path, above: frozenset[Path]) -> Iterator[Path]:
    if folder.resolve() in above:  # a link back to a folder that holds it
        return
    for path in folder.iterdir():
        if path.name.startswith("."):
            continue
        if not path.is_dir():
            if path.suffix.lower() in PHOTO_SUFFIXES:
                yield path
        elif not holds_overlays(path):
            yield from _walk(path, above | {folder.resolve()})
