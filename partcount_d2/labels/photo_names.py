"""Finds the photo that a label file means, though it was moved, renamed, or uploaded under another name."""

import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from itertools import islice, takewhile
from pathlib import Path, PureWindowsPath

from ..errors import InputError
from ..photos import PHOTO_SUFFIXES
from .files import walk
from .markup import Markup

# What Label Studio puts before an upload's name, and Roboflow after it.
_ADDED = re.compile(r"^[0-9a-f]{8}(-[0-9a-f-]{27})?(-|__)|_(jpe?g|png|tiff?|webp|bmp)\.rf\.[0-9a-z]+$")
_LABEL_FOLDERS = {"labels", "annotations"}
_PHOTO_FOLDERS = ("images", "JPEGImages", "photos")
# A label file may lie in a home folder. Past this many files the search for its photos gives up.
_MOST_FILES = 300_000


def _parts(name: str | Path) -> list[str]:
    return unicodedata.normalize("NFC", str(name)).casefold().replace("\\", "/").split("/")


def _stem(file_name: str) -> str:
    stem, suffix = os.path.splitext(file_name)
    return stem if suffix in PHOTO_SUFFIXES else file_name


def _plain(stem: str) -> str:
    """As a web server stores an upload's name."""
    return re.sub(r"[^-\w.]", "", stem.strip().replace(" ", "_"))


class NameIndex:
    def __init__(self, paths: Iterable[Path]) -> None:
        self._paths: dict[tuple[str, str], list[Path]] = defaultdict(list)
        for path in paths:
            name = _parts(path.name)[-1]
            stem = _stem(name)
            for key in ("name", name), ("stem", stem), ("plain", _plain(stem)), ("bare", _plain(_ADDED.sub("", stem))):
                self._paths[key].append(path)

    def matches(self, name: str) -> list[Path]:
        """Those with the most alike file name, and among them those that share the most folders with it."""
        *folders, file_name = _parts(name)
        stem = _stem(file_name)
        # What a tool added is taken off one side at a time: 20240612-a and 20240613-a are two photos.
        keys = [("name", file_name), ("stem", stem), ("plain", _plain(stem)), ("plain", _plain(_ADDED.sub("", stem)))]
        paths = next((self._paths[key] for key in (*keys, ("bare", _plain(stem))) if key in self._paths), [])
        if len(paths) < 2:
            return paths
        shared = [_shared_tail(folders, _parts(path)[:-1]) for path in paths]
        most = max(shared)
        return [path for path, length in zip(paths, shared, strict=True) if length == most]


def _shared_tail(first: list[str], second: list[str]) -> int:
    return len(list(takewhile(lambda pair: pair[0] == pair[1], zip(first[::-1], second[::-1], strict=False))))


def only_match(paths: list[Path], name: str, source: Path) -> Path | None:
    if len(paths) > 1:
        raise InputError(
            f"{source}: {name!r} may be {paths[0]} or {paths[1]}. "
            "Give the name with its folder, or name the folder of the photos with --images."
        )
    return paths[0] if paths else None


def is_namesake(found: Path, name: str) -> bool:
    """Cameras repeat their file names: plot1/a.jpg is no stand-in for plot2/a.jpg where plot2/ lies beside plot1/."""
    folders, found = PureWindowsPath(name).parts[:-1], found.absolute()
    shared = _shared_tail(_parts("/".join(folders)), _parts(found)[:-1])
    if shared >= min(len(folders), len(found.parents) - 1) or folders[-1 - shared] == "..":
        return False
    named = folders[-1 - shared]
    return "\\" not in named and os.path.isdir(found.parents[shared + 1] / named)  # a root is spelt with a backslash


class PhotoFinder:
    def __init__(self, labels: Path, images: Path | None) -> None:
        if images is not None and not images.is_dir():
            raise InputError(f"{images}: no such folder of photos")
        self._top, self._images = labels if labels.is_dir() else labels.parent, images
        self._beside: dict[Path, NameIndex] = {}

    def stated(self, markup: Markup) -> Path:
        """Where the file says that the photo is."""
        return (self._images or markup.source.parent / markup.folder) / markup.name.strip().replace("\\", "/")

    def find(self, markup: Markup) -> Path | None:
        stated, own_stem = self.stated(markup), markup.source.stem
        # Users rename a photo and its label file together, which leaves the old name inside.
        renamed = markup.named_like_source and _stem(_parts(markup.name)[-1]) != _stem(_parts(own_stem)[-1])
        if not renamed and os.path.isfile(stated):
            return stated
        if markup.named_like_source:
            if len(beside := self._photos_in(self._images or markup.source.parent).matches(own_stem)) == 1:
                return beside[0]
            if os.path.isfile(stated):
                return stated
        if paths := self._index.matches(markup.name):
            if len(paths) > 1 and len(_parts(markup.name)) == 1:
                paths = self._index.matches(self._mirrored(markup.source.with_name("_"))[:-1] + markup.name)
            found = only_match(paths, markup.name, markup.source)
            return found if found and not is_namesake(found, markup.name) else None
        if markup.named_like_source:
            return only_match(
                self._index.matches(self._mirrored(markup.source.with_suffix(""))), own_stem, markup.source
            )
        return None

    @staticmethod
    def _mirrored(path: Path) -> str:
        """Where the photo of train/labels/a or labels/train/a would be."""
        return "/".join("images" if part in _LABEL_FOLDERS else part for part in _parts(path.absolute()))

    def _photos_in(self, folder: Path) -> NameIndex:
        if folder not in self._beside:
            self._beside[folder] = NameIndex(p for p in folder.iterdir() if p.suffix.lower() in PHOTO_SUFFIXES)
        return self._beside[folder]

    @cached_property
    def _index(self) -> NameIndex:
        roots = [self._images or self._top]
        top = Path(os.path.abspath(self._top))
        for folder in () if self._images else (top, top.parent):
            if folder.name.casefold() in _LABEL_FOLDERS:
                roots += [folder.parent / name / top.relative_to(folder) for name in _PHOTO_FOLDERS]
        return NameIndex(
            filter(None, (path for root in roots for path in islice(walk(root, PHOTO_SUFFIXES), _MOST_FILES)))
        )
