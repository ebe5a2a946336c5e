"""Reads a table of hand counts, and finds each row's object in objects.csv."""

from collections import defaultdict
from pathlib import Path

import pandas as pd

from ..errors import InputError
from ..labels.photo_names import PhotoNames
from ..user_tables import parse_numbers, read_table
from .columns import object_numbers, one_spelling, require, require_counts
from .line_fit import View
from .notes import Note, note_all
from .objects_table import ObjectsTable


def read_hand_counts(path: Path, table: ObjectsTable, note: Note) -> dict[str, list[View]]:
    """The views of each class."""
    rows, names = _read_rows(path), PhotoNames(table.group_of)
    views: dict[str, list[View]] = defaultdict(list)
    seen: dict[tuple[str, int], tuple[float, str]] = {}
    unmatched, cut = [], []
    for line, typed, number, actual, bunch in rows.itertuples():
        key = (names.find(typed, f"{path}: line {line}") or "", number)
        obj, row = table.objects.get(key), f"line {line}: {typed}, object {number}"
        if obj is None:
            unmatched.append(row)
        elif obj.count is None:
            raise InputError(f"{table.path}: {obj.category} has no counts of parts, so there is nothing to calibrate.")
        elif key in seen:
            if seen[key] != (actual, bunch):
                raise InputError(f"{path}: {row} has another count or bunch on an earlier line. Keep one.")
        elif obj.at_edge:
            cut.append(row)
        else:
            seen[key] = (actual, bunch)
            views[obj.category].append(View(obj.count, actual, bunch or key))
    note_all(note, f"These rows of {path} match no object of {table.path}", unmatched)
    note_all(note, f"These rows of {path} are left out, because the frame cuts their object", cut)
    if not views:
        raise InputError(
            f"{path}: no row gives the count of a whole object of {table.path}. "
            "`photo` and `object` must be as they are there."
        )
    return views


def _read_rows(path: Path) -> pd.DataFrame:
    """photo, object, actual and bunch, of the rows that have a count."""
    rows = read_table(path, ["photo", "object", "actual"], ["bunch"], numbers=["actual"])
    require_counts(path, rows["actual"].dropna())
    rows["bunch"] = one_spelling(rows["bunch"], any_case=True) if "bunch" in rows else ""
    # A bunch was counted once, so its count may stand on one of its rows only.
    of_bunch = rows["actual"].groupby(rows["bunch"]).transform("first").where(rows["bunch"] != "", rows["actual"])
    agrees = rows["actual"].isna() | (rows["actual"] == of_bunch)
    require(path, rows["actual"], agrees, "the same for all views of a bunch. Give each bunch a name of its own")
    rows = rows.assign(actual=of_bunch).dropna(subset="actual")
    # Overlays write an object's number as #3.
    numbers = parse_numbers(path, rows.index.tolist(), {"object": rows["object"].str.lstrip("# ").tolist()}, "")
    rows = rows.assign(**numbers)
    return rows.assign(object=object_numbers(path, rows["object"]))
