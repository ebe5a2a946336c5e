"""Checks and tidies the columns of users' tables."""

from pathlib import Path

import pandas as pd

from ..errors import InputError

_MAX_COUNT = 1_000_000


def one_spelling(names: pd.Series, any_case: bool = False) -> pd.Series:
    """Names that look alike, as with a no-break space for a space, all take the first one's spelling."""
    looks = names.str.normalize("NFKC").str.replace(r"\s+", " ", regex=True)
    return names.str.normalize("NFC").groupby(looks.str.casefold() if any_case else looks).transform("first")


def require_counts(path: Path, column: pd.Series) -> None:
    require(path, column, column.between(0, _MAX_COUNT), f"a number from 0 to {_MAX_COUNT}")


def object_numbers(path: Path, column: pd.Series) -> pd.Series:
    require(path, column, column.between(0, _MAX_COUNT) & (column % 1 == 0), "the object's number")
    return column.astype(int)


def require(path: Path, column: pd.Series, valid: pd.Series, wanted: str) -> None:
    """Names the first line of `column` that is not valid."""
    if not valid.all():
        line = valid.idxmin()
        value = column[line]
        shown = "empty" if pd.isna(value) or value == "" else repr(value) if isinstance(value, str) else f"{value:g}"
        raise InputError(f"{path}: line {line}: {column.name} is {shown}, but must be {wanted}.")
