"""Lists the files below a folder, to find labels or their photos among them."""

import os
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

from ..own_files import TRAINING_MARK


def walk(folder: Path) -> Iterator[Path]:
    """In a fixed order, without hidden files and unfinished trainings. A folder that links repeat comes once."""
    seen: set[str] = set()
    for place, folders, names in os.walk(folder, followlinks=True):
        if (real := os.path.realpath(place)) in seen or (TRAINING_MARK in names and seen):
            folders.clear()
            continue
        seen.add(real)
        folders[:] = sorted(name for name in folders if not name.startswith((".", "__MACOSX")))
        yield from (Path(place, name) for name in sorted(names) if not name.startswith((".", "~$")))


def with_suffix(paths: Iterable[Path], suffixes: Collection[str]) -> Iterator[Path]:
    return (path for path in paths if path.suffix.lower() in suffixes)
