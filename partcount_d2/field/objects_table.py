"""Reads objects.csv back, after whatever a user did to it in a spreadsheet."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from ..errors import InputError
from ..user_tables import read_table
from .columns import object_numbers, one_spelling, require, require_counts
from .plot_means import CountedObject

_COLUMNS = ("photo", "group", "object", "class", "score", "at_edge", "count")
_AT_EDGE = {"1": True, "true": True, "yes": True, "0": False, "false": False, "no": False, "": False}


@dataclass
class ObjectsTable:
    path: Path
    objects: dict[tuple[str, int], CountedObject]  # by photo and object number
    group_of: dict[str, str]  # for each photo with an object


def read_objects(path: Path) -> ObjectsTable:
    table = read_table(path, _COLUMNS, ["actual"], numbers=["object", "score", "count", "actual"])
    table["group"], table["class"] = one_spelling(table["group"]), one_spelling(table["class"], any_case=True)
    require(path, table["photo"], table["photo"] != "", "a photo's name")
    numbers = object_numbers(path, table["object"])
    require(path, table["score"], table["score"].between(0, 1), "a number from 0 to 1")
    require_counts(path, table["count"])
    at_edge = table["at_edge"].str.casefold().str.replace(r"[.,]0+$", "", regex=True).map(_AT_EDGE)
    require(path, table["at_edge"], at_edge.notna(), "0 or 1")
    actual = table.get("actual", pd.Series(index=table.index, name="actual", dtype=float))
    require_counts(path, actual[actual.notna().groupby(table["class"]).transform("any")])

    # Tables of separate runs, once joined, can have an IMG_1.jpg in each plot.
    shared = table.groupby("photo")["group"].transform("nunique") > 1
    photos = table["photo"].mask(shared, table["group"] + "/" + table["photo"])
    objects: dict[tuple[str, int], CountedObject] = {}
    columns = (photos, numbers, table["class"], table["count"], table["score"], at_edge, actual)
    for line, photo, number, category, count, score, cut, total in zip(
        table.index, *(column.tolist() for column in columns), strict=True
    ):
        if (photo, number) in objects:
            raise InputError(
                f"{path}: line {line} repeats object {number} of {photo}. Delete it, or, if it is of another "
                "photo with that name, give it its own group."
            )
        objects[photo, number] = CountedObject(photo, category, count, score, cut, None if pd.isna(total) else total)
    return ObjectsTable(path, objects, dict(zip(photos.tolist(), table["group"].tolist(), strict=True)))
