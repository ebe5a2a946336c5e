"""Which photos make up each plot: from objects.csv, the photos.csv beside it, and the user's table."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from ..errors import InputError
from ..labels.photo_names import PhotoNames
from ..user_tables import read_table
from .columns import one_spelling, require
from .notes import Note, note_all
from .objects_table import ObjectsTable


@dataclass
class Groups:
    """The group of each photo."""

    counted: dict[str, str]
    failed: dict[str, str]


def find_groups(table: ObjectsTable, users_table: Path | None, note: Note) -> Groups:
    empty, failed = _photos_without_objects(table, note)
    groups = Groups(table.group_of | empty, failed)
    if users_table:
        given = _read_groups(users_table, [*groups.counted, *failed], note)
        groups = Groups(
            *({photo: given.get(photo, old) for photo, old in of.items()} for of in (groups.counted, failed))
        )
    return groups


def _photos_without_objects(table: ObjectsTable, note: Note) -> tuple[dict[str, str], dict[str, str]]:
    """The groups of the photos in which nothing was found, and of those that failed."""
    path = table.path.with_name("photos.csv")
    if not path.is_file():
        note(f"There is no {path}, so photos without objects are not counted.")
        return {}, {}
    photos = read_table(path, ["photo", "group", "status", "objects"], numbers=["objects"])
    status = photos["status"].str.casefold()
    require(path, photos["status"], status.isin(["ok", "failed"]), "ok or failed")
    known = photos["photo"].isin(list(table.group_of))
    if table.group_of and not known.any():
        note(f"{path} has none of the photos of {table.path}, so it is not used.")
        return {}, {}
    # A group that was renamed in objects.csv, as a spreadsheet renames 01 to 1, takes its other photos along.
    names = defaultdict(set)
    for photo, group in zip(photos["photo"][known], photos["group"][known], strict=True):
        names[group].add(table.group_of[photo])
    renamed = {old: next(iter(new)) for old, new in names.items() if len(new) == 1}

    def groups_of(rows: pd.Series) -> dict[str, str]:
        pairs = zip(photos["photo"][rows & ~known], photos["group"][rows & ~known], strict=True)
        return {photo: renamed.get(group, group) for photo, group in pairs}

    deleted = groups_of((status == "ok") & (photos["objects"] > 0))
    left_out = f"are left out, unless their objects are set to 0 in {path.name}"
    note_all(note, f"These photos had objects but have no rows in {table.path}, and {left_out}", list(deleted))
    failed = groups_of(status == "failed")
    note_all(note, "These photos could not be counted, and are left out", list(failed))
    return groups_of((status == "ok") & ~(photos["objects"] > 0)), failed


def _read_groups(path: Path, photos: list[str], note: Note) -> dict[str, str]:
    rows, names = read_table(path, ["photo", "group"]), PhotoNames(photos)
    rows["group"] = one_spelling(rows["group"])
    # Case can tell genotypes apart, such as Aa and AA, so these are not joined.
    cases = rows["group"][rows["group"] != one_spelling(rows["group"], any_case=True)]
    note_all(note, f"These groups of {path} differ from another only in case, and are kept apart", list(cases.unique()))
    given: dict[str, str] = {}
    unknown = []
    for line, typed, group in rows[rows["group"] != ""].itertuples():
        photo = names.find(typed, f"{path}: line {line}")
        if photo is None:
            unknown.append(f"line {line}: {typed}")
        elif given.setdefault(photo, group) != group:
            raise InputError(f"{path}: line {line} puts {photo} in {group!r}, but an earlier one in {given[photo]!r}.")
    if photos and not given:
        raise InputError(f"{path} gives a group to none of the counted photos. Their names are like {photos[0]}.")
    note_all(note, f"These rows of {path} match no photo", unknown)
    note_all(note, f"These photos have no group in {path}, and keep their own", [p for p in photos if p not in given])
    return given
