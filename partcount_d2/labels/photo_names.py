"""Matches a photo's name as a tool or a person wrote it: in any case, with other folders, or without its suffix."""

import os
import posixpath
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from itertools import takewhile
from pathlib import Path
from typing import Generic, TypeVar

from ..errors import InputError
from ..photos import PHOTO_SUFFIXES

# What Label Studio puts before an upload's name, and Roboflow after it.
_ADDED = re.compile(r"^[0-9a-f]{8}(-[0-9a-f-]{27})?(-|__)|_(jpe?g|png|tiff?|webp|bmp)\.rf\.[0-9a-z]+$")
_Photo = TypeVar("_Photo", str, Path)
_Key = tuple[str, str]  # a way to shorten a file name, and what it leaves


def name_parts(name: str | Path) -> list[str]:
    return posixpath.normpath(unicodedata.normalize("NFKC", str(name)).casefold().replace("\\", "/").strip()).split("/")


def stem_of(name: str | Path) -> str:
    file_name = name_parts(name)[-1]
    stem, suffix = os.path.splitext(file_name)
    return stem if suffix in PHOTO_SUFFIXES else file_name


def shared_tail(first: list[str], second: list[str]) -> int:
    return len(list(takewhile(lambda pair: pair[0] == pair[1], zip(first[::-1], second[::-1], strict=False))))


def _plain(stem: str) -> str:
    """As a web server stores an upload's name."""
    return re.sub(r"[^-\w.]", "", stem.strip().replace(" ", "_"))


def _folder_tails(name: str | Path) -> list[tuple[str, ...]]:
    """Of a/b/c.jpg: (a, b), (b,) and ()."""
    folders = name_parts(name)[:-1]
    return [tuple(folders[start:]) for start in range(len(folders) + 1)]


class PhotoNames(Generic[_Photo]):
    def __init__(self, photos: Iterable[_Photo]) -> None:
        self._photos: dict[_Photo, None] = dict.fromkeys(photos)
        self._namesakes: dict[_Key, list[_Photo]] = defaultdict(list)
        self._by_folders: dict[_Key, dict[tuple[str, ...], list[_Photo]]] = {}
        for photo in self._photos:
            stem = stem_of(photo)
            keys: list[_Key] = [("name", name_parts(photo)[-1]), ("stem", stem), ("plain", _plain(stem))]
            for key in (*keys, ("bare", _plain(_ADDED.sub("", stem))), ("number", stem.lstrip("0"))):
                self._namesakes[key].append(photo)

    def matches(self, name: str, from_spreadsheet: bool = False) -> list[_Photo]:
        """Those with the most alike file name, and among them those that share the most folders with it."""
        file_name, stem = name_parts(name)[-1], stem_of(name)
        # What a tool added is taken off one side at a time: 20240612-a and 20240613-a are two photos.
        keys = [("name", file_name), ("stem", stem), ("plain", _plain(stem)), ("plain", _plain(_ADDED.sub("", stem)))]
        keys.append(("bare", _plain(stem)))
        if from_spreadsheet and file_name.isdigit():  # it turns 0012 into 12
            keys.append(("number", file_name))
        key = next((key for key in keys if key[1] and key in self._namesakes), None)
        if key is None:
            return []
        if key not in self._by_folders:  # thousands of plots may each have an IMG_1.jpg
            self._by_folders[key] = defaultdict(list)
            for photo in self._namesakes[key]:
                for tail in _folder_tails(photo):
                    self._by_folders[key][tail].append(photo)
        return next(filter(None, map(self._by_folders[key].get, _folder_tails(name))))

    def find(self, typed: str, place: str) -> _Photo | None:
        """The photo that a row of a table means. It may give more folders or fewer, but no others.

        `place` is where the name stands, for the message if it fits several photos.
        """
        if typed in self._photos:
            return typed  # type: ignore[return-value]
        tails = _folder_tails(typed)
        others = {photo: _folder_tails(photo) for photo in self.matches(typed, from_spreadsheet=True)}
        found = [photo for photo, own in others.items() if own[0] == tails[0]]
        found = found or [photo for photo, own in others.items() if own[0] in tails or tails[0] in own]
        if len(found) > 1:
            raise InputError(f"{place}: {typed!r} may be {found[0]} or {found[1]}. Write the name in full.")
        return found[0] if found else None
