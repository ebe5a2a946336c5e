"""Which files partcount wrote itself. Only those are ever replaced, and none is read back as a photo."""

import json
import os
import posixpath
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path

from .photos import PHOTO_SUFFIXES
from .safe_files import checksum_of

OVERLAYS = "overlays"
# The report's pictures are known by their names, so that they stay known wherever the report is copied.
REPORT_PICTURE = ".partcount.jpg"
# A line for each file written: its checksum and its name.
LEDGER = ".partcount-written"
# Marks the folder of an unfinished training, with its copies of photos and labels.
TRAINING_MARK = ".partcount-training"


def pictures_folder(page: str) -> str:
    """Named as browsers name the folder of a saved page."""
    return f"{Path(page).stem}_files"


def overlay_name(photo: str) -> str:
    """a.jpg keeps its name and a.png becomes a.png.jpg, so a photo that is named a.png.jpg must not keep its name."""
    stem = photo.removesuffix(".jpg")
    return f"{OVERLAYS}/{photo if posixpath.splitext(stem)[1].lower() in PHOTO_SUFFIXES else stem}.jpg"


def read_ledger(folder: Path) -> set[str]:
    ledger = folder / LEDGER
    return set(ledger.read_text("ascii", "replace").split("\n")) - {""} if os.path.isfile(ledger) else set()


def ledger_entry(name: str, checksum: str) -> str:
    return f"{checksum} {json.dumps(name)}"


def is_untouched(folder: Path, name: str, ledger: set[str]) -> bool:
    return (folder / name).is_file() and ledger_entry(name, checksum_of(folder / name)) in ledger


def own_picture_test() -> Callable[[Path], bool]:
    """Tells partcount's pictures from photos, also through a link to their folder. It reads each ledger once."""
    written_in = cache(_written_in)

    @cache
    def names_in(folder: Path) -> set[str]:
        places = {Path(os.path.abspath(folder)), folder.resolve()}
        return {name for place in places for top in (place, *place.parents) for name in written_in(top).get(place, ())}

    return lambda path: path.name.endswith(REPORT_PICTURE) or path.name in names_in(path.parent)


def _written_in(top: Path) -> dict[Path, list[str]]:
    """The names in this folder's ledger, by the folder that each lies in."""
    names: dict[Path, list[str]] = {}
    for entry in read_ledger(top):
        with suppress(ValueError, TypeError):  # a line that a kill cut short
            path = top / json.loads(entry.partition(" ")[2])
            names.setdefault(path.parent, []).append(path.name)
    return names
