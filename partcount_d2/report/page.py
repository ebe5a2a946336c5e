"""report.html: one page with every count in it, and a folder of pictures beside it."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict
from datetime import date
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from jinja2.utils import htmlsafe_json_dumps

from .. import __version__
from ..field.bootstrap import COVERAGE
from ..field.plot_means import CountedObject, plot_means
from ..field.settings import Settings
from ..inference.inputs import name_photos
from ..inference.tables import PhotoResult
from ..labels.model import Category, Labels, Photo
from ..metrics.summary import Figures
from ..output_folder import OutputFolder
from ..own_files import pictures_folder
from ..photos import read_labelled_photo
from .figures import figure_lines
from .page_data import counted_objects, counted_photo, photo_record
from .pictures import ENDINGS, photo_files, photo_key

_TEMPLATES = Path(__file__).with_name("templates")


def write_report(
    page: Path,
    title: str,
    predictions: Labels,
    *,
    truth: Labels | None = None,
    outlines: bool = False,
    figures: Figures | None = None,
    facts: Mapping[str, str] | None = None,
) -> None:
    """Write `page`, such as model/validation.html, and its pictures in model/validation_files.

    Args:
        predictions: the counted photos. They are read again, for the pictures.
        truth: the labels of the same photos, in the same order and with the same classes.
        outlines: the model outlines objects, and counts no parts.
        figures: what `metrics.summary.summarise` gives.
        facts: short texts for under the title, such as {"Threshold": "0.35"}.
    """
    names = name_photos([photo.path for photo in predictions.photos])
    report = Report(page.name, predictions.categories, outlines=outlines)
    folder = OutputFolder(page.parent, report.file_names(names))
    true_photos: Sequence[Photo | None] = truth.photos if truth else [None] * len(names)
    for name, photo, true in zip(names, predictions.photos, true_photos, strict=True):
        pictures = photo_files(page.name, name, read_labelled_photo(photo), photo.objects, true.objects if true else ())
        for file, content in pictures.items():
            folder.stage(file, content)
        report.add(PhotoResult(name, photo), true)
    folder.write(page.name, report.html(title, facts or {}, figures))
    folder.finish([report.pictures_folder])


class Report:
    """Takes the photos one by one, and keeps neither their pixels nor their dots."""

    def __init__(self, page: str, categories: list[Category], threshold: float = 0, outlines: bool = False) -> None:
        """Objects that score below `threshold` are shown, but stay out of the means.

        With `outlines`, the means are of objects per photo, and all of them count.
        """
        self._settings = Settings(min_score=0 if outlines else threshold)
        self.page, self.pictures_folder = page, pictures_folder(page)
        self._categories, self._outlines = categories, outlines
        self._records: list[str] = []
        self._objects: list[CountedObject] = []
        self._group_of: dict[str, str] = {}
        self._labelled = False

    def file_names(self, photos: Iterable[str]) -> Iterator[str]:
        yield self.page
        for key in map(photo_key, photos):
            yield from (f"{self.pictures_folder}/{key}{ending}" for ending in ENDINGS.values())

    def add(self, result: PhotoResult, truth: Photo | None = None) -> None:
        self._records.append(htmlsafe_json_dumps(photo_record(result, truth, self._outlines), separators=(",", ":")))
        self._labelled |= truth is not None
        if result.error:
            return
        self._group_of[result.name] = result.photo.group
        if self._outlines:
            self._objects.append(counted_photo(result, self._categories[0]))
        else:
            self._objects += counted_objects(result, self._categories)

    def html(self, title: str, facts: Mapping[str, str], figures: Figures | None = None) -> Iterator[bytes]:
        means = plot_means(self._objects, self._group_of, self._settings)
        several_groups = len(set(self._group_of.values())) > 1
        as_one = dict.fromkeys(self._group_of, "")
        overall = plot_means(self._objects, as_one, self._settings) if several_groups else means
        templates = Environment(loader=FileSystemLoader(_TEMPLATES), autoescape=True, undefined=StrictUndefined)
        pieces = templates.get_template("report.html").generate(
            title=title,
            facts={**facts, "Date": date.today().isoformat()},
            figures=figure_lines(figures) if figures else {},
            mean_coverage=f"{COVERAGE:.0%}",
            version=__version__,
            settings={
                "categories": list(map(asdict, self._categories)),
                "threshold": self._settings.min_score,
                "labelled": self._labelled,
                "outlines": self._outlines,
                "folder": self.pictures_folder,
                "endings": ENDINGS,
            },
            means={"groups": list(map(asdict, means)), "overall": list(map(asdict, overall))},
            photos=self._records,
        )
        return (piece.encode(errors="backslashreplace") for piece in pieces)
