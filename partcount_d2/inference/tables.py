"""objects.csv, photos.csv and predictions.json. They grow on disk, so that memory does not grow with the photos."""

import codecs
import csv
import io
import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryFile

from ..labels.model import Category, Labels, Object, Photo
from ..labels.to_coco import to_coco
from .tiling import detector_scale

TABLES = ("objects.csv", "photos.csv", "predictions.json")
_OBJECT_COLUMNS = "photo,group,object,class,score,x1,y1,x2,y2,at_edge,count,count_low,count_high"
_PHOTO_COLUMNS = "photo,group,status,objects,parts,message"
_DESCRIPTION = "Model-labelled by partcount"
# A detector's box stops a little short of the frame that cuts its object. A share of the long side;
# in a panorama, of one frame's.
_EDGE = 0.005
# Where decimals have commas, Excel starts a cell after each semicolon.
_FORMULA = re.compile(r"(^|;)(?=\s*[-=+@])")


@dataclass
class PhotoResult:
    name: str
    photo: Photo
    error: str | None = None  # why the photo could not be counted
    actual: list[float | None] | None = None  # for each object, from a calibration
    reused: bool = False  # an earlier run counted it

    def with_actual(self) -> Iterator[tuple[Object, float | None]]:
        return zip(self.photo.objects, self.actual or [None] * len(self.photo.objects), strict=True)


def at_edge(obj: Object, photo: Photo) -> bool:
    x1, y1, x2, y2 = obj.box
    margin = _EDGE / detector_scale((photo.width, photo.height), 1)
    return min(x1, y1, photo.width - x2, photo.height - y2) <= margin


class Tables:
    def __init__(
        self,
        folder: Path,
        categories: list[Category],
        calibrated: bool,
        info: dict[str, float] | None = None,
        counts_parts: bool = True,
    ) -> None:
        """`folder` is where the files are to lie. `info` is added to that of predictions.json."""
        self._info, self._counts_parts = info or {}, counts_parts
        self._folder, self._categories, self._calibrated = folder, categories, calibrated
        self._objects, self._photos, self._images, self._annotations = (_Spool(folder) for _ in range(4))
        self._objects.add(_csv_line([*_OBJECT_COLUMNS.split(","), *(["actual"] if calibrated else [])]))
        self._photos.add(_csv_line(_PHOTO_COLUMNS.split(",")))

    def add(self, result: PhotoResult) -> None:
        self._photos.add(_csv_line(_photo_row(result, self._counts_parts)))
        if result.error:
            return
        for row in self._object_rows(result):
            self._objects.add(_csv_line(row))
        coco = to_coco(Labels(self._categories, [result.photo]), self._folder, _DESCRIPTION)
        image_id = self._images.pieces + 1
        self._images.add(json.dumps(coco["images"][0] | {"id": image_id}), ",\n")
        for annotation in coco["annotations"]:
            ids = {"id": self._annotations.pieces + 1, "image_id": image_id}
            self._annotations.add(json.dumps(annotation | ids), ",\n")

    def files(self) -> Iterator[tuple[str, Iterator[bytes]]]:
        return zip(TABLES, [_csv_file(self._objects), _csv_file(self._photos), self._predictions()], strict=True)

    def close(self) -> None:
        for spool in (self._objects, self._photos, self._images, self._annotations):
            spool.file.close()

    def _object_rows(self, result: PhotoResult) -> Iterator[list[object]]:
        for number, (obj, actual) in enumerate(result.with_actual(), 1):
            identity = [result.name, result.photo.group, number, self._categories[obj.category].name]
            place = [round(obj.score, 4), *(round(side, 1) for side in obj.box), int(at_edge(obj, result.photo))]
            counts = [obj.count, *(obj.interval or (None, None)), *([actual] if self._calibrated else [])]
            yield [*identity, *place, *counts]

    def _predictions(self) -> Iterator[bytes]:
        head = to_coco(Labels(self._categories, []), self._folder, _DESCRIPTION)
        del head["images"], head["annotations"]
        head["info"] |= self._info
        yield json.dumps(head).removesuffix("}").encode() + b',\n"images": [\n'
        yield from self._images.content()
        yield b'],\n"annotations": [\n'
        yield from self._annotations.content()
        yield b"]}\n"


class _Spool:
    """Text in a nameless file, which vanishes when it is closed or the run is killed."""

    def __init__(self, folder: Path) -> None:
        self.file = TemporaryFile(dir=folder)  # noqa: SIM115
        self.pieces, self.is_ascii = 0, True

    def add(self, text: str, separator: str = "") -> None:
        self.file.write((separator + text if self.pieces else text).encode(errors="backslashreplace"))
        self.pieces += 1
        self.is_ascii &= text.isascii()

    def content(self) -> Iterator[bytes]:
        self.file.seek(0)
        return iter(self.file)


def _photo_row(result: PhotoResult, counts_parts: bool) -> list[object]:
    photo = result.photo
    if result.error:
        return [result.name, photo.group, "failed", None, None, result.error]
    return [result.name, photo.group, "ok", len(photo.objects), photo.total_parts if counts_parts else None, None]


def _csv_file(spool: _Spool) -> Iterator[bytes]:
    # Excel reads anything but ASCII as UTF-8 only after a byte order mark.
    if not spool.is_ascii:
        yield codecs.BOM_UTF8
    yield from spool.content()


def csv_bytes(header: str, rows: Iterable[Iterable[object]]) -> bytes:
    """A small table, in the form of the large ones."""
    text = "".join(map(_csv_line, [header.split(","), *rows]))
    return text.encode("ascii" if text.isascii() else "utf-8-sig", "backslashreplace")


def _csv_line(row: Iterable[object]) -> str:
    line = io.StringIO()
    csv.writer(line).writerow(map(_as_text, row))
    return line.getvalue()


def _as_text(cell: object) -> object:
    """An apostrophe keeps a spreadsheet from running a name as a formula."""
    return _FORMULA.sub("\\1'", cell) if isinstance(cell, str) else cell
