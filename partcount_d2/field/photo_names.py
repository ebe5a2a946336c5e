"""Finds the photo of objects.csv that a user means by a name."""

import posixpath
import unicodedata
from collections import defaultdict
from collections.abc import Iterable

from ..errors import InputError


class PhotoNames:
    """A name may have fewer folders than in the table or more, lack its extension, and differ in case or slashes."""

    def __init__(self, names: Iterable[str]) -> None:
        self._names = set(names)
        self._whole: dict[str, set[str]] = defaultdict(set)
        self._endings: dict[str, set[str]] = defaultdict(set)
        for name in self._names:
            for endings in (_endings(name), _endings(posixpath.splitext(name)[0])):
                self._whole[endings[0]].add(name)
                for ending in endings:
                    self._endings[ending].add(name)

    def find(self, typed: str, place: str) -> str | None:
        """`place` is where the name stands, for the message if it fits several photos."""
        if typed in self._names:
            return typed
        whole, *shorter = _endings(typed)
        fits = [self._whole.get(whole), self._endings.get(whole), *map(self._whole.get, shorter)]
        found = sorted(next(filter(None, fits), ()))
        if len(found) > 1:
            raise InputError(f"{place}: {typed!r} may be {found[0]} or {found[1]}. Write the name in full.")
        return found[0] if found else None


def _endings(name: str) -> list[str]:
    """a/b/c.jpg, b/c.jpg and c.jpg."""
    parts = posixpath.normpath(unicodedata.normalize("NFC", name).casefold().replace("\\", "/")).split("/")
    # A spreadsheet turns the name 0012 into 12.
    parts[-1] = parts[-1].lstrip("0") if parts[-1].isdigit() else parts[-1]
    return ["/".join(parts[start:]) for start in range(len(parts))]
