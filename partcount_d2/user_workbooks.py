"""The cells of a user's xlsx workbook. A small one can unpack to any size, or name billions of cells."""

import re
import warnings
import zlib
from datetime import datetime
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

from .errors import InputError
from .user_text import MOST_TABLE_BYTES, refuse_entities, require_size

Cell = str | float  # a float only where a workbook holds a number

_MOST_CELLS = 5_000_000  # empty ones too, up to each row's last
_MERGED = re.compile(rb"""<(?:\w+:)?mergeCell\s+ref=["']([A-Z]+\d+:[A-Z]+\d+)""")


def read_workbook(path: Path) -> dict[str, list[list[Cell]]]:
    """The rows of each visible sheet, by its name."""
    from openpyxl import load_workbook

    try:
        with path.open("rb") as file, warnings.catch_warnings(action="ignore"):  # about styles that it lacks
            _inspect(path, ZipFile(file))
            book, budget = load_workbook(file, read_only=True, data_only=True), _Budget(path)
            return {sheet.title: _rows(sheet, budget) for sheet in book.worksheets if sheet.sheet_state == "visible"}
    except InputError:
        raise
    except (BadZipFile, zlib.error, LookupError, OSError, RuntimeError, SyntaxError, TypeError, ValueError) as error:
        raise InputError(f"{path}: not an Excel workbook. Save the table as .xlsx or CSV.") from error


def _inspect(path: Path, archive: ZipFile) -> None:
    members = archive.infolist()
    require_size(path, sum(member.file_size for member in members), MOST_TABLE_BYTES)
    for member in members:
        with archive.open(member) as content:
            refuse_entities(path, content.read(member.file_size).replace(b"\0", b"").decode("latin-1"))


class _Budget:
    def __init__(self, path: Path) -> None:
        self._path, self._left = path, _MOST_CELLS

    def spend(self, cells: int) -> None:
        self._left -= cells
        if self._left < 0:
            raise InputError(f"{self._path}: has over {_MOST_CELLS:,} cells, which is the limit. Save it as CSV.")


def _rows(sheet: Any, budget: _Budget) -> list[list[Cell]]:
    from openpyxl.utils import range_boundaries

    sheet.reset_dimensions()  # or each row is padded to the size that the sheet claims
    rows = []
    for values in sheet.iter_rows(values_only=True):
        budget.spend(len(values) or 1)
        rows.append(list(map(_cell, values)))
    # A cell merged downward speaks for each of its rows. openpyxl tells of them only by building every cell.
    with sheet._get_source() as xml:
        merged = _MERGED.findall(xml.read())
    for column, first, _, last in (range_boundaries(cells.decode()) for cells in merged):
        value = rows[first - 1][column - 1 : column] if first <= len(rows) else []
        for row in rows[first:last] if value else []:
            budget.spend(column)
            row += [""] * (column - len(row))
            row[column - 1] = value[0]
    return rows


def _cell(value: object) -> Cell:
    if isinstance(value, int | float) and not isinstance(value, bool):
        return float(value)
    if isinstance(value, datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    return "" if value is None else str(value).strip()
