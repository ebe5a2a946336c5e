"""Finds the photos among the files and folders that a user names."""

import os
from collections.abc import Iterable, Iterator
from itertools import filterfalse
from os import PathLike
from pathlib import Path

from ..errors import InputError
from ..own_files import TRAINING_MARK, own_picture_test
from ..photos import PHOTO_SUFFIXES


def find_photos(inputs: Iterable[str | PathLike[str]]) -> dict[str, Path]:
    """Each photo by its name: its path under the deepest folder that holds all the inputs."""
    paths = [Path(os.path.abspath(given)) for given in inputs]
    photos, is_ours = set(), own_picture_test()
    for path in paths:
        if not path.exists():
            raise InputError(f"{path}: no such file or folder")
        # A shell's * names Windows' own files too.
        if path.name.lower() not in ("thumbs.db", "desktop.ini"):
            photos |= set(filterfalse(is_ours, _walk(path, frozenset()) if path.is_dir() else [path]))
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
    """`above` has the folders that hold this one, to which a link may lead back."""
    if folder.resolve() in above or (folder / TRAINING_MARK).exists():
        return
    for path in folder.iterdir():
        if path.name.startswith("."):
            continue
        if path.is_dir():
            yield from _walk(path, above | {folder.resolve()})
        elif path.suffix.lower() in PHOTO_SUFFIXES:
            yield path
