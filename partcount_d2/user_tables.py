"""Users' tables, as CSV or xlsx, however a person or a spreadsheet in any locale saved them."""

import csv
import io
import math
import re
import unicodedata
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from zipfile import is_zipfile

import pandas as pd

from .errors import InputError
from .user_text import MOST_TABLE_BYTES, read_text
from .user_workbooks import Cell, read_workbook

Row = tuple[int, list[Cell]]  # a line number and its cells

_SEPARATORS = ",;\t| "
_LINES_ABOVE_HEADER = 50
_NO_VALUE = {"", "-", "\u2013", "\u2014", "na", "n/a", "#n/a", "nan", "null", "none"}
# The apostrophe that keeps a spreadsheet from running a name as a formula.
_GUARD = re.compile(r"(^|;)'(?=\s*[-=+@])")
_PLAIN_DECIMAL = re.compile(r"\d{1,15}\.(\d{1,2}|\d{4,})", re.ASCII)
_NUMBERS = {
    mark: re.compile(rf"[-+]?(\d*|[1-9]\d{{0,2}}([{grouping} '\u2019]\d{{3}})+)([{mark}]\d*)?(e[-+]?\d+)?", re.I)
    for mark, grouping in (".,", ",.")
}


@dataclass
class Sheet:
    """One way to see a file as rows: a workbook's sheet, or a text cut at one separator."""

    rows: Iterator[Row]
    name: str = ""
    separator: str = ""


def read_table(
    path: Path, required: Sequence[str], optional: Sequence[str] = (), numbers: Collection[str] = ()
) -> pd.DataFrame:
    """The named columns, with line numbers as the index. An optional column that the file lacks is left out.

    Columns in `numbers` are floats, NaN where empty. The others are text without outer spaces, "" where empty.
    """
    sheet, header = _find_header(path, required)
    names = [name for name in (*required, *optional) if name in header]
    if twice := [name for name in names if header.count(name) > 1]:
        raise InputError(f"{path}: two columns are named {twice[0]!r}. Rename one.")
    lines, places = [], {name: header.index(name) for name in names}
    columns: dict[str, list[Cell]] = {name: [] for name in names}
    for line, cells in sheet.rows:
        if (
            len(cells) == len(header)
            and _column_name(cells[0]) == header[0]
            and list(map(_column_name, cells)) == header
        ):
            continue  # tables were joined, each with its header
        if len(cells) > len(header) and sheet.separator:
            raise InputError(
                f"{path}: line {line} has {len(cells)} cells, but the header has {len(header)}. "
                f"Put quotes around a value with {sheet.separator!r} in it, or give each column a name."
            )
        lines.append(line)
        for name, place in places.items():
            columns[name].append(cells[place] if place < len(cells) else "")
    parsed = parse_numbers(path, lines, {name: columns[name] for name in names if name in numbers}, sheet.separator)
    series = {
        name: pd.Series(parsed[name], lines, float)
        if name in parsed
        else pd.Series(list(map(cell_text, columns[name])), lines, str)
        for name in names
    }
    return pd.DataFrame(series)


def possible_headers(path: Path) -> list[set[str]]:
    """The column names that each of the first rows would give."""
    return [set(names) for sheet in read_sheets(path) for names in _possible_headers(sheet)]


def _possible_headers(sheet: Sheet) -> Iterator[list[str]]:
    return (list(map(_column_name, cells)) for _, cells in islice(sheet.rows, _LINES_ABOVE_HEADER))


def _find_header(path: Path, required: Sequence[str]) -> tuple[Sheet, list[str]]:
    found: list[tuple[Sheet, list[str]]] = []
    nearest: list[str] = []
    for sheet in read_sheets(path):
        for header in _possible_headers(sheet):
            if set(required) <= set(header):
                found.append((sheet, header))
                break
            nearest = max(nearest, header, key=lambda names: len(set(names) & set(required)))
    if not found:
        missing = ", ".join(name for name in required if name not in nearest)
        raise InputError(f"{path}: no column is named {missing}. The table needs a header row: {','.join(required)}")
    if len(found) > 1 and not found[0][0].separator:
        names = " and ".join(repr(sheet.name) for sheet, _ in found)
        raise InputError(f"{path}: the sheets {names} each hold such a table. Join them, or save one alone.")
    return found[0]


def _column_name(cell: Cell) -> str:
    return re.sub(r"[\s-]+", "_", cell_text(cell).lstrip("# ").casefold())


def cell_text(cell: Cell) -> str:
    if isinstance(cell, str):
        return _GUARD.sub(r"\1", cell) if "'" in cell else cell
    return f"{cell:.15g}"


def read_sheets(path: Path) -> list[Sheet]:
    """Rows come without outer spaces and empty last cells. Empty rows and comment lines are left out."""
    if path.is_file() and is_zipfile(path):
        return [Sheet(_filled(enumerate(rows, 1)), name) for name, rows in read_workbook(path).items()]
    if path.exists() and path.suffix.lower() in (".xls", ".xlsx"):
        raise InputError(f"{path}: damaged, locked, or in Excel's old format. Save it as .xlsx or CSV.")
    text = read_text(path, MOST_TABLE_BYTES)
    return [Sheet(_filled(_text_rows(path, text, separator)), separator=separator) for separator in _SEPARATORS]


def _text_rows(path: Path, text: str, separator: str) -> Iterator[Row]:
    reader, line = csv.reader(io.StringIO(text, newline=None), delimiter=separator, skipinitialspace=True), 1
    try:
        for cells in reader:
            yield line, [cell.strip() for cell in cells]
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"{path}: line {line}: not a CSV table, or a quote is not closed ({error})") from error


def _filled(rows: Iterator[Row]) -> Iterator[Row]:
    for line, cells in rows:
        while cells and cells[-1] == "":
            cells.pop()
        if cells and not (len(cells) == 1 and str(cells[0]).startswith(("#", "\x1a"))):
            yield line, cells


def parse_numbers(
    path: Path, lines: list[int], columns: dict[str, list[Cell]], separator: str
) -> dict[str, list[float]]:
    """A number such as 1,234 takes its decimal mark from the table's other numbers."""
    readings = {cell: _readings(cell) for cell in set().union(*columns.values())}
    marks = {next(iter(found)) for found in readings.values() if len(found) == 1}
    values = {}
    for cell, found in readings.items():
        if len(set(found.values())) == 1:
            values[cell] = next(iter(found.values()))
        elif found and len(marks) == 1:
            values[cell] = found[next(iter(marks))]
        elif found and separator == "," and "." in str(cell):
            values[cell] = found["."]
    for name, cells in columns.items():
        for line, cell in zip(lines, cells, strict=True):
            if cell in values:
                continue
            if readings[cell]:
                either = " or ".join(f"{value:g}" for value in readings[cell].values())
                cause = f"which may mean {either}. Write it without a thousands mark, or with another decimal place."
            else:
                cause = "which is not a number."
            raise InputError(f"{path}: line {line}: {name} is {cell!r}, {cause}")
    return {name: [values[cell] for cell in cells] for name, cells in columns.items()}


def is_number(cell: Cell) -> bool:
    return bool(_readings(cell))


def _readings(cell: Cell) -> dict[str, float]:
    """The cell's value under each decimal mark that makes it a number."""
    if not isinstance(cell, str):
        return dict.fromkeys(_NUMBERS, cell)
    if _PLAIN_DECIMAL.fullmatch(cell):  # most are, and this is several times as fast
        return {".": float(cell)}
    text = unicodedata.normalize("NFKC", cell).lstrip("'").replace("\u2212", "-")
    if text.casefold() in _NO_VALUE:
        return dict.fromkeys(_NUMBERS, math.nan)
    found = {}
    for mark, pattern in _NUMBERS.items():
        if pattern.fullmatch(text) and re.match(r"[-+]?[.,]?\d", text):
            value = float(re.sub(rf"[^-+\deE{mark}]", "", text).replace(",", "."))
            if math.isfinite(value):
                found[mark] = value
    return found
