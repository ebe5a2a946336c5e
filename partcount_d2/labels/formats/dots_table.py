"""A table of dots, with the header `photo,x,y`, and `class` if they are of several kinds."""

from pathlib import Path

from ...user_tables import read_table
from ..markup import Document, Markup, Shape

COLUMNS = ("photo", "x", "y")


def recognises(header: set[str]) -> bool:
    """Beside a width, x and y are more likely a box's."""
    return header.issuperset(COLUMNS) and header.isdisjoint({"w", "width"})


def read(path: Path) -> Document:
    table = read_table(path, COLUMNS, ["class"], numbers=["x", "y"]).reindex(columns=[*COLUMNS, "class"], fill_value="")
    table = table[table["x"].notna() | table["y"].notna()]  # a photo's name alone says nothing
    if len(broken := table.index[(table["photo"] == "") | table["x"].isna() | table["y"].isna()]):
        raise ValueError(f"line {broken[0]}: a dot needs its photo, x and y")
    markups: dict[str, Markup] = {}
    dots = table[["x", "y"]].to_numpy()
    for (photo, label), rows in table.groupby(["photo", "class"], sort=False).indices.items():
        markups.setdefault(photo, Markup(photo, path)).shapes.append(Shape(label, dots=dots[rows].tolist()))
    return Document(list(markups.values()))
