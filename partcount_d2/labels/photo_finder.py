"""Finds the photo that a label file means, though it was moved, renamed, or uploaded under another name."""

import os
import re
from functools import cached_property
from itertools import filterfalse, islice
from pathlib import Path, PureWindowsPath

from ..errors import InputError
from ..own_files import own_picture_test
from ..photos import PHOTO_SUFFIXES
from .markup import Markup
from .photo_names import PhotoNames, name_parts, shared_tail, stem_of
from .walking import walk, with_suffix

_LABEL_FOLDERS = {"labels", "annotations"}
_PHOTO_FOLDERS = ("images", "JPEGImages", "photos")
# A label file may lie in a home folder. Past this many files the search for its photos gives up.
_MOST_FILES = 300_000


def only_match(paths: list[Path], name: str, source: Path) -> Path | None:
    if len(paths) > 1:
        raise InputError(
            f"{source}: {name!r} may be {paths[0]} or {paths[1]}. "
            "Give the name with its folder, or name the folder of the photos with --images."
        )
    return paths[0] if paths else None


def is_namesake(found: Path, name: str) -> bool:
    """Cameras repeat their file names: plot1/a.jpg is no stand-in for plot2/a.jpg if a plot2/ with photos is there."""
    written, found = PureWindowsPath(name), found.absolute()
    folders = written.parts[bool(written.anchor) : -1]
    shared = shared_tail(name_parts("/".join(folders)), name_parts(found)[:-1])
    if shared >= min(len(folders), len(found.parents) - 1) or folders[-1 - shared] == "..":
        return False
    named = found.parents[shared + 1].joinpath(*folders[-1 - shared :])
    return any(with_suffix(walk(named), PHOTO_SUFFIXES)) and not found.is_relative_to(named)


class PhotoFinder:
    def __init__(self, labels: Path, images: Path | None, names: list[str]) -> None:
        """`names` are those of all the photos, as the labels give them."""
        if images is not None and not images.is_dir():
            raise InputError(f"{images}: no such folder of photos")
        self._top, self._images = labels if labels.is_dir() else labels.parent, images
        self._replaced = _start_replaced_by(images, names) if images else ""
        self._beside: dict[Path, PhotoNames[Path]] = {}

    def stated(self, markup: Markup) -> Path:
        """Where the file says that the photo is."""
        return self._start(markup) / _written(markup.name).removeprefix(self._replaced)

    def find(self, markup: Markup) -> Path | None:
        stated, own_stem = self.stated(markup), markup.source.stem
        if not markup.named_like_source:
            return stated if os.path.isfile(stated) else self._search(markup.name, markup)
        # Users rename a photo and its label file together, which leaves the old name inside.
        renamed = stem_of(markup.name) != stem_of(own_stem)
        if not renamed and os.path.isfile(stated):
            return stated
        if len(beside := self._photos_in(self._start(markup)).matches(own_stem)) == 1:
            return beside[0]
        if os.path.isfile(stated):
            return stated
        # The photo of train/labels/a.txt is in train/images/, and that of labels/train/a.txt in images/train/.
        folders = ["images" if name.casefold() in _LABEL_FOLDERS else name for name in self._sub_folder(markup).parts]
        names = [own_stem] * renamed + [markup.name]
        return next(filter(None, (self._search("/".join([*folders, name]), markup) for name in names)), None)

    def _sub_folder(self, markup: Markup) -> Path:
        return markup.source.parent.relative_to(self._top)

    def _start(self, markup: Markup) -> Path:
        if self._images is None:
            return markup.source.parent / markup.folder
        mirrored = self._images / self._sub_folder(markup)
        return mirrored if markup.named_like_source and mirrored.is_dir() else self._images

    def _search(self, name: str, markup: Markup) -> Path | None:
        found = only_match(self._index.matches(name), name, markup.source)
        return None if found is None or is_namesake(found, name) else found

    def _photos_in(self, folder: Path) -> PhotoNames[Path]:
        if folder not in self._beside:
            self._beside[folder] = PhotoNames(with_suffix(folder.iterdir(), PHOTO_SUFFIXES))
        return self._beside[folder]

    @cached_property
    def _index(self) -> PhotoNames[Path]:
        roots = [self._images or self._top]
        top = Path(os.path.abspath(self._top))
        for folder in () if self._images else (top, top.parent):
            if folder.name.casefold() in _LABEL_FOLDERS:
                roots += [folder.parent / name / top.relative_to(folder) for name in _PHOTO_FOLDERS]
        files = (path for root in roots for path in islice(walk(root), _MOST_FILES))
        return PhotoNames(filterfalse(own_picture_test(), with_suffix(files, PHOTO_SUFFIXES)))


def _written(name: str) -> str:
    return name.strip().replace("\\", "/")


def _start_replaced_by(images: Path, names: list[str]) -> str:
    """The folders, common to all the names, that `images` stands for: "../photos/" if it holds copies of those."""
    names = list(map(_written, names))
    shared = os.path.commonprefix(names)  # noqa: RUF071, cut at slashes below
    for cut in [0, *(slash.end() for slash in re.finditer("/", shared))]:
        inside = (name[cut:] for name in names if not re.match(r"\.\./|/|\w:", name[cut:]))
        if any(os.path.isfile(images / name) for name in inside):
            return shared[:cut]
    return ""
