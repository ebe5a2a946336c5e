"""objects.csv and photos.csv."""

import csv
import io
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from ..labels.model import Category, Object, Photo

_OBJECT_COLUMNS = "photo,group,object,class,score,x1,y1,x2,y2,at_edge,count,count_low,count_high"
_PHOTO_COLUMNS = "photo,group,status,objects,parts,message"
# A detector's box stops a little short of the frame that cuts its object. A share of the long side.
_EDGE = 0.005


@dataclass
class PhotoResult:
    name: str
    photo: Photo
    error: str | None = None  # why the photo could not be counted


def objects_csv(results: list[PhotoResult], categories: list[Category]) -> bytes:
    return _csv(_OBJECT_COLUMNS, (row for result in results for row in _object_rows(result, categories)))


def photos_csv(results: list[PhotoResult]) -> bytes:
    return _csv(_PHOTO_COLUMNS, map(_photo_row, results))


def _object_rows(result: PhotoResult, categories: list[Category]) -> Iterator[list[object]]:
    photo = result.photo
    for number, obj in enumerate(photo.objects, 1):
        identity = [result.name, photo.group, number, categories[obj.category].name]
        place = [round(obj.score, 4), *(round(side, 1) for side in obj.box), int(_at_edge(obj, photo))]
        yield [*identity, *place, obj.count, *(obj.interval or (None, None))]


def _photo_row(result: PhotoResult) -> list[object]:
    photo = result.photo
    if result.error:
        return [result.name, photo.group, "failed", None, None, result.error]
    return [result.name, photo.group, "ok", len(photo.objects), photo.total_parts, None]


def _at_edge(obj: Object, photo: Photo) -> bool:
    x1, y1, x2, y2 = obj.box
    return min(x1, y1, photo.width - x2, photo.height - y2) <= _EDGE * max(photo.width, photo.height)


def _csv(header: str, rows: Iterable[list[object]]) -> bytes:
    buffer = io.StringIO()
    csv.writer(buffer).writerows([header.split(","), *(map(_as_text, row) for row in rows)])
    text = buffer.getvalue()
    # Excel reads anything but ASCII as UTF-8 only after a byte order mark.
    return text.encode("ascii" if text.isascii() else "utf-8-sig", "backslashreplace")


def _as_text(cell: object) -> object:
    """An apostrophe keeps a spreadsheet from running a name as a formula."""
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@")) else cell
