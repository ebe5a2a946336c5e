"""Counts many photos, and writes the tables, the predictions, the overlays and the report."""

import os
import posixpath
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace
from importlib import import_module
from itertools import islice
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from ..errors import InputError
from ..labels.model import Photo
from ..labels.options import NO_OPTIONS, LabelOptions
from ..photos import PHOTO_SUFFIXES, read_photo, require_labelled_size
from .inputs import find_photos, root_of
from .model_folder import DEFAULT_MODEL, ModelInfo
from .output_folder import OVERLAYS, OutputFolder, pictures_folder
from .predictor import Predictor
from .tables import TABLES, PhotoResult, Tables

_PAGE = "report.html"
# Each photo under way holds its pixels and the networks' buffers. More cores go to threads within a photo.
_MAX_PHOTOS_AT_ONCE = 4

_Path = str | PathLike[str]


def predict_photos(
    inputs: _Path | Iterable[_Path], out: _Path, model: _Path = DEFAULT_MODEL, **options: Any
) -> list[PhotoResult]:
    """What `partcount predict` does. It takes the options of `count_photos`."""
    return list(count_photos(inputs, out, model, **options))


def count_photos(
    inputs: _Path | Iterable[_Path],
    out: _Path,
    model: _Path = DEFAULT_MODEL,
    *,
    min_score: float | None = None,
    device: str = "cpu",
    boxes: _Path | None = None,
    label_options: LabelOptions = NO_OPTIONS,
    calibration: _Path | None = None,
    report: bool = True,
    title: str | None = None,
    progress: Callable[[Iterable[PhotoResult], int], Iterable[PhotoResult]] = lambda results, total: results,
) -> Iterator[PhotoResult]:
    """Yields each photo's result and keeps none. The tables and the page are written after the last.

    A photo that cannot be counted fails alone, with its `error` set. Each option's modules are imported
    only when it is used, which keeps the start quick.
    """
    photos = find_photos([inputs] if isinstance(inputs, str | PathLike) else inputs)
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    workers = min(cores, len(photos), _MAX_PHOTOS_AT_ONCE)
    with ThreadPoolExecutor(1) as spare_core:  # loading the networks takes only one
        spare_core.submit(import_module, "cv2")
        read_ahead = {path: spare_core.submit(read_photo, path) for path in islice(photos.values(), 1)}
        predictor = Predictor(model, min_score, device, threads=cores // workers)
    categories = predictor.info.categories
    given = lines = page = None
    if boxes is not None:
        from .given_boxes import given_boxes

        given = given_boxes(photos, Path(boxes), label_options, categories)
    if calibration is not None:
        from ..field.calibration import read_calibration

        lines = read_calibration(Path(calibration), [category.name for category in categories])
    if report:
        from ..report.overlay import overlay_jpeg
        from ..report.page import Report

        page = Report(_PAGE, categories)
    folder = OutputFolder(Path(out), [*TABLES, *([*page.file_names(photos), *map(_overlay, photos)] if page else [])])

    def count(name: str, path: Path) -> PhotoResult:
        photo = Photo(path, 0, 0, group=posixpath.dirname(name))
        try:
            pixels = read_ahead.pop(path).result() if path in read_ahead else read_photo(path)
            if given is None:
                photo = replace(photo, width=pixels.shape[1], height=pixels.shape[0], objects=predictor(pixels, "RGB"))
            else:
                photo = _count_in_boxes(predictor, pixels, photo, given.get(name))
        except InputError as error:
            return PhotoResult(name, photo, str(error).replace(str(path), name))
        result = PhotoResult(name, photo)
        if lines:
            result.actual = [lines.actual(categories[obj.category].name, obj.count or 0) for obj in photo.objects]
        if page:
            folder.write(_overlay(name), overlay_jpeg(pixels, photo.objects))
            for file, content in page.pictures(result, pixels).items():
                folder.write(file, content)
        return result

    first_error, any_counted = None, False
    with closing(Tables(folder.path, categories, lines is not None)) as tables:
        for result in progress(_in_threads(count, photos, workers), len(photos)):
            first_error, any_counted = first_error or result.error, any_counted or not result.error
            tables.add(result)
            if page:
                page.add(result)
            yield result
        if not any_counted:
            raise InputError(f"No photo could be counted, so nothing was written. The first: {first_error}")
        for name, content in tables.files():
            folder.write(name, content)
    if page:
        facts = _facts(predictor, model, boxes, calibration)
        folder.write(_PAGE, page.html(title or _title(predictor.info, root_of(photos)), facts))
    # What is left of earlier runs no longer agrees with the tables.
    folder.finish([OVERLAYS, _PAGE, pictures_folder(_PAGE)])


def _in_threads(
    count: Callable[[str, Path], PhotoResult], photos: dict[str, Path], workers: int
) -> Iterator[PhotoResult]:
    pool = ThreadPoolExecutor(workers)
    try:
        yield from pool.map(count, photos, photos.values())
    finally:
        pool.shutdown(cancel_futures=True)


def _count_in_boxes(predictor: Predictor, pixels: np.ndarray, photo: Photo, labelled: Photo | None) -> Photo:
    """The objects keep the labels' order."""
    if labelled is None:
        raise InputError(f"{photo.path}: not in the labels that --boxes names")
    photo = replace(photo, width=labelled.width, height=labelled.height, exhaustive=labelled.exhaustive)
    require_labelled_size(pixels, photo)
    return replace(photo, objects=predictor.count(pixels, labelled.objects, keep_all=True))


def _overlay(photo: str) -> str:
    """a.jpg keeps its name and a.png becomes a.png.jpg, so a photo that is named a.png.jpg must not keep its name."""
    stem = photo.removesuffix(".jpg")
    return f"{OVERLAYS}/{photo if posixpath.splitext(stem)[1].lower() in PHOTO_SUFFIXES else stem}.jpg"


def _title(info: ModelInfo, root: Path) -> str:
    parts = " and ".join(dict.fromkeys(category.part or "part" for category in info.categories))
    return f"{parts[0].upper()}{parts[1:]} counts: {root.name}"


def _facts(predictor: Predictor, model: _Path, boxes: _Path | None, calibration: _Path | None) -> dict[str, str]:
    """Names without their folders, because the report is passed on."""
    files = {"Model": model, "Boxes": boxes, "Calibration": calibration}
    facts = {kind: Path(os.path.abspath(path)).name for kind, path in files.items() if path is not None}
    if boxes is None:
        facts["Lowest score"] = f"{predictor.min_score:g}"
    if interval := predictor.info.interval:
        facts["Intervals of counts"] = f"{interval.coverage:.0%}"
    return facts
