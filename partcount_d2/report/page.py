"""report.html: one page with every count in it, and a folder of pictures beside it."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np
from jinja2 import Environment, FileSystemLoader, StrictUndefined
from jinja2.utils import htmlsafe_json_dumps

from ..inference.inputs import name_photos
from ..inference.output_folder import OutputFolder
from ..inference.tables import PhotoResult
from ..labels.model import Category, Labels, Photo
from ..metrics.summary import Figures
from ..photos import read_labelled_photo
from .pictures import ENDINGS, photo_files, photo_key

_TEMPLATES = Path(__file__).with_name("templates")


def write_report(
    page: Path,
    title: str,
    predictions: Labels,
    *,
    truth: Labels | None = None,
    figures: Figures | None = None,
    facts: Mapping[str, str] | None = None,
) -> None:
    """Write `page`, such as model/validation.html, and its pictures in model/validation_files.

    Args:
        predictions: the counted photos. They are read again, for the pictures.
        truth: the labels of the same photos, in the same order and with the same classes.
        figures: what `metrics.summary.summarise` gives.
        facts: short texts for under the title, such as {"Threshold": "0.35"}.
    """
    names = name_photos([photo.path for photo in predictions.photos])
    report = Report(page.name, predictions.categories)
    folder = OutputFolder(page.parent, report.file_names(names))
    true_photos: Sequence[Photo | None] = truth.photos if truth else [None] * len(names)
    for name, photo, true in zip(names, predictions.photos, true_photos, strict=True):
        result = PhotoResult(name, photo)
        for file, content in report.pictures(result, read_labelled_photo(photo), true).items():
            folder.write(file, content)
        report.add(result, true)
    folder.write(page.name, report.html(title, facts or {}, figures))
    folder.finish([report.pictures_folder])


class Report:
    """Takes the photos one by one, and keeps only a line of text for each."""

    def __init__(self, page: str, categories: list[Category]) -> None:
        self.page, self.pictures_folder = page, f"{Path(page).stem}_files"
        self._categories = categories
        self._photos: list[str] = []

    def file_names(self, photos: Sequence[str]) -> Iterator[str]:
        yield self.page
        for key in map(photo_key, photos):
            yield from (f"{self.pictures_folder}/{key}{ending}" for ending in ENDINGS.values())

    def pictures(self, result: PhotoResult, pixels: np.ndarray, truth: Photo | None = None) -> dict[str, bytes]:
        """The slow part. Any thread may call it."""
        files = photo_files(photo_key(result.name), pixels, result.photo.objects, truth.objects if truth else [])
        return {f"{self.pictures_folder}/{name}": content for name, content in files.items()}

    def add(self, result: PhotoResult, truth: Photo | None = None) -> None:
        self._photos.append(htmlsafe_json_dumps({"name": result.name}, separators=(",", ":")))

    def html(self, title: str, facts: Mapping[str, str], figures: Figures | None = None) -> Iterator[bytes]:
        templates = Environment(loader=FileSystemLoader(_TEMPLATES), autoescape=True, undefined=StrictUndefined)
        pieces = templates.get_template("report.html").generate(title=title)
        return (piece.encode(errors="backslashreplace") for piece in pieces)
