"""The paper's CSV, with no header: `photo,class,x1,y1,x2,y2` for a box, and `photo,class,x,y` for a dot."""

import math
import re
from itertools import islice
from pathlib import Path

from ...photos import PHOTO_SUFFIXES
from ...user_tables import Cell, Row, cell_text, is_number, parse_numbers, read_sheets
from ..markup import Document, Markup, Shape, rectangle

_LINES_TO_LOOK_AT = 200
# What follows photo and class in a header that someone added.
_HEADER = re.compile(r"x1?y1?(x2y2)?|xminyminxmaxymax")


def read(path: Path) -> Document | None:
    """None if the file is some other table."""
    for index, sheet in enumerate(read_sheets(path)):
        for _, cells in islice(sheet.rows, _LINES_TO_LOOK_AT):
            if len(cells) < 4 or _is_header(cells):
                continue
            if sheet.separator == " " and not _is_photo(cells[0]):
                break  # prose
            if len(cells) in (4, 6) and sum(map(is_number, cells[2:])) >= len(cells) - 2 - _is_photo(cells[0]):
                rows = [row for row in read_sheets(path)[index].rows if not _is_header(row[1])]
                return _document(path, rows, sheet.separator)
            break
    return None


def _is_photo(cell: Cell) -> bool:
    return str(cell).lower().endswith(tuple(PHOTO_SUFFIXES))


def _is_header(cells: list[Cell]) -> bool:
    if len(cells) < 4 or not str(cells[2]).startswith(("x", "X")):
        return False
    return bool(_HEADER.fullmatch(re.sub(r"[\W_]", "", "".join(map(str, cells[2:]))).lower()))


def _document(path: Path, rows: list[Row], separator: str) -> Document:
    markups: dict[str, Markup] = {}
    drawn = []
    with_suffixes = 2 * sum(_is_photo(cells[0]) for _, cells in rows) > len(rows)
    for line, cells in rows:
        name = cell_text(cells[0])
        if len(cells) < 4 and not markups and not _is_photo(name):
            continue  # a title
        if with_suffixes and not _is_photo(name):
            raise ValueError(f"line {line}: {name!r} is not the name of a photo. Remove the line")
        if not name or len(cells) not in (1, 4, 6):
            raise ValueError(f"line {line} is neither photo,class,x,y nor photo,class,x1,y1,x2,y2")
        if name not in markups:
            markups[name] = Markup(name, path)
        if len(cells) > 1:  # a name alone is a photo without objects
            drawn.append((line, markups[name], cell_text(cells[1]), cells[2:]))
    lines = [line for line, _, _, cells in drawn for _ in cells]
    columns = {"a coordinate": [cell for *_, cells in drawn for cell in cells]}
    values = iter(parse_numbers(path, lines, columns, separator)["a coordinate"])
    for line, markup, label, cells in drawn:
        x, y, *corner = coordinates = list(islice(values, len(cells)))
        if any(map(math.isnan, coordinates)):
            raise ValueError(f"line {line}: a coordinate is missing")
        markup.shapes.append(rectangle(label, x, y, *corner) if corner else Shape(label, dots=[(x, y)]))
    return Document(list(markups.values()))
