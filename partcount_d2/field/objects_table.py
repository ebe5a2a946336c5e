"""Reads objects.csv back, after whatever a user did to it in a spreadsheet."""

import math
import posixpath
import re
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from ..errors import InputError
from ..user_tables import read_table
from .columns import object_numbers, one_spelling, require, require_counts
from .notes import Note
from .plot_means import CountedObject

_COLUMNS = ("group", "object", "class", "score", "at_edge", "actual")  # beside photo and count
_ASSUMED = {
    "group": "each photo's sub-folder is its group",
    "class": "all objects are of one class",
    "score": "all detections count as certain",
    "at_edge": "objects that the frame cuts stay in",
}
_INFO_BYTES = 4096
_AT_EDGE = {"1": True, "true": True, "yes": True, "0": False, "false": False, "no": False, "": False}


@dataclass
class ObjectsTable:
    path: Path
    objects: dict[tuple[str, int], CountedObject]  # by photo and object number
    group_of: dict[str, str]  # for each photo with an object

    @property
    def predictions(self) -> Path:
        return self.path.with_name("predictions.json")


def run_scores(table: ObjectsTable) -> tuple[float, float]:
    """The lowest score that the run kept, and the model's threshold; 0 where unknown, or where boxes were given."""
    if not table.predictions.is_file():
        return 0, 0
    with table.predictions.open("rb") as file:  # they stand at its start
        info = dict(re.findall(rb'"(model_threshold|min_score)":\s*(\d+\.?\d*(?:e-\d+)?)', file.read(_INFO_BYTES)))
    lowest, threshold = (float(info.get(key, 0)) for key in (b"min_score", b"model_threshold"))
    return (lowest, threshold) if lowest and threshold <= 1 else (0, 0)


def read_objects(path: Path, note: Note, numbered: bool = False) -> ObjectsTable:
    """`numbered` is for a caller that looks objects up by their numbers."""
    table = _read_columns(path, note, ["photo", "count", *(["object", "class"] if numbered else [])])
    table["group"], table["class"] = one_spelling(table["group"]), one_spelling(table["class"], any_case=True)
    require(path, table["photo"], table["photo"] != "", "a photo's name")
    numbers = object_numbers(path, table["object"])
    require(path, table["score"], table["score"].between(0, 1), "a number from 0 to 1")
    _require_all_or_none(path, table["count"], table["class"])
    at_edge = table["at_edge"].str.casefold().str.replace(r"[.,]0+$", "", regex=True).map(_AT_EDGE)
    require(path, table["at_edge"], at_edge.notna(), "0 or 1")
    _require_all_or_none(path, table["actual"], table["class"])

    # Tables of separate runs, once joined, can have an IMG_1.jpg in each plot.
    shared = table.groupby("photo")["group"].transform("nunique") > 1
    photos = table["photo"].mask(shared, table["group"] + "/" + table["photo"])
    objects: dict[tuple[str, int], CountedObject] = {}
    counts, actual = _or_none(table["count"]), _or_none(table["actual"])
    columns = (photos, numbers, table["class"], counts, table["score"], at_edge, actual)
    for line, photo, number, category, count, score, cut, total in zip(
        table.index, *(column.tolist() for column in columns), strict=True
    ):
        if (photo, number) in objects:
            raise InputError(
                f"{path}: line {line} repeats object {number} of {photo}. Delete it, or, if it is of another "
                "photo with that name, give it its own group."
            )
        objects[photo, number] = CountedObject(photo, category, count, score, cut, total)
    return ObjectsTable(path, objects, dict(zip(photos.tolist(), table["group"].tolist(), strict=True)))


def _read_columns(path: Path, note: Note, required: list[str]) -> pd.DataFrame:
    """All that a run writes, also for a table that was written by hand."""
    optional = [name for name in _COLUMNS if name not in required]
    table = read_table(path, required, optional, numbers=["object", "score", "count", "actual"])
    for name, assumption in _ASSUMED.items():
        if name not in table:
            note(f"{path} has no column {name}, so {assumption}.")
    defaults = {"object": range(len(table)), "class": "", "score": 1.0, "at_edge": "", "actual": math.nan}
    defaults["group"] = table["photo"].str.replace("\\", "/").map(posixpath.dirname).astype(str)
    return table.assign(**{name: defaults[name] for name in optional if name not in table})


def _require_all_or_none(path: Path, counts: pd.Series, classes: pd.Series) -> None:
    """A class has no counts if its model only outlines, and no actual counts unless it was calibrated."""
    require_counts(path, counts[counts.notna().groupby(classes).transform("any")])


def _or_none(column: pd.Series) -> pd.Series:
    return column.astype(object).where(column.notna(), None)
