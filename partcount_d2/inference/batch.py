"""Counts many photos, and writes the tables, the predictions, the overlays and the report."""

import os
import posixpath
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future
from contextlib import AbstractContextManager, ExitStack, closing
from os import PathLike
from pathlib import Path
from typing import Any

from ..errors import InputError
from ..labels.model import Photo
from ..labels.options import NO_OPTIONS, LabelOptions
from ..output_folder import OutputFolder
from ..own_files import OVERLAYS, overlay_name, pictures_folder
from ..safe_files import locked
from .inputs import find_photos, root_of
from .model_folder import DEFAULT_MODEL
from .photo_task import PAGE, Done, Task
from .predictor import Predictor
from .saved_counts import SavedCounts, saved_of
from .tables import TABLES, PhotoResult, Tables
from .workers import ModelChoice, Workers, local_workers

# Tasks handed out, for each that the workers can do at once: enough that a slow photo leaves none of them idle.
_QUEUE = 4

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
    tile: int | None = None,
    device: str = "cpu",
    scheduler: str | None = None,
    boxes: _Path | None = None,
    label_options: LabelOptions = NO_OPTIONS,
    calibration: _Path | None = None,
    report: bool = True,
    title: str | None = None,
    progress: Callable[[Iterable[PhotoResult], int], Iterable[PhotoResult]] = lambda results, total: results,
) -> Generator[PhotoResult, None, None]:
    """Yields each photo's result and keeps none. The files in `out` change only after the last.

    A photo that cannot be counted fails alone, with its `error` set. One that an earlier run into `out` counted
    in the same way is not counted again. Each option's modules are imported only when it is used, which keeps
    the start quick.
    """
    photos, out = find_photos([inputs] if isinstance(inputs, str | PathLike) else inputs), Path(out)
    with ExitStack() as stack:
        workers = stack.enter_context(_workers(ModelChoice(model, min_score, device, tile), photos, scheduler))
        predictor = workers.predictor
        categories, threshold = predictor.info.categories, predictor.info.score_threshold
        if predictor.outlines and (boxes, calibration) != (None, None):
            raise InputError(f"--boxes and --calibration are for counts of parts, and the model {model} only outlines")
        given = lines = page = None
        if boxes is not None:
            from .given_boxes import given_boxes

            given = given_boxes(photos, Path(boxes), label_options, categories)
        if calibration is not None:
            from ..field.calibration import read_calibration

            lines = read_calibration(Path(calibration), [category.name for category in categories])
        if report:
            from ..report.page import Report

            page = Report(PAGE, categories, threshold if boxes is None else 0, predictor.outlines)
        stack.enter_context(locked(out))
        folder = OutputFolder(out, [*TABLES, *([*page.file_names(photos), *map(overlay_name, photos)] if page else [])])
        saved = SavedCounts(out, f"{predictor.identity} {device} {boxes is None}")
        scores = {"model_threshold": threshold} | ({} if boxes else {"min_score": predictor.min_score})
        tables = stack.enter_context(
            closing(Tables(out, categories, lines is not None, scores, not predictor.outlines))
        )

        first_error, any_counted = None, False
        for result in progress(_results(photos, given, report, workers, saved, folder), len(photos)):
            first_error, any_counted = first_error or result.error, any_counted or not result.error
            if lines:
                result.actual = [lines.actual(categories[o.category].name, o.count or 0) for o in result.photo.objects]
            tables.add(result)
            if page:
                page.add(result)
            yield result
        if not any_counted:
            raise InputError(f"No photo could be counted, so nothing was written. The first: {first_error}")

        for name, content in tables.files():
            folder.stage(name, content)
        if page:
            facts = _facts(predictor, model, boxes, calibration)
            folder.stage(PAGE, page.html(title or _title(predictor, root_of(photos)), facts))
        folder.publish()
        # What is left of earlier runs no longer agrees with the tables.
        folder.finish([OVERLAYS, PAGE, pictures_folder(PAGE)])
        saved.drop_unused()


def _workers(choice: ModelChoice, photos: dict[str, Path], scheduler: str | None) -> AbstractContextManager[Workers]:
    if scheduler is None:
        return local_workers(choice, list(photos.values()))
    from .cluster import cluster_workers

    return cluster_workers(choice, scheduler)


def _results(
    photos: dict[str, Path],
    given: dict[str, Photo] | None,
    draw: bool,
    workers: Workers,
    saved: SavedCounts,
    folder: OutputFolder,
) -> Iterator[PhotoResult]:
    """In the photos' order, each saved and with its pictures staged. Only what is missing goes to the workers."""

    def start(name: str, path: Path) -> tuple[str | None, PhotoResult | Future[Done]]:
        labelled = given.get(name) if given else None
        task = Task(name, Photo(path, 0, 0, group=posixpath.dirname(name)), False, draw, given is not None, labelled)
        key = saved.key(path, labelled)
        if key and (earlier := saved.load(key)):
            task.photo, task.counted = earlier.applied_to(task.photo), True
            drawn = overlay_name(name) in earlier.pictures  # a photo's name grows when a second folder is added
            if not draw or (drawn and all(folder.reuse(*picture) for picture in earlier.pictures.items())):
                return key, PhotoResult(name, task.photo, reused=True)
        return key, workers.submit(task)

    def collect(key: str | None, work: PhotoResult | Future[Done]) -> PhotoResult:
        if isinstance(work, PhotoResult):
            return work
        done = work.result()
        if key and not done.result.error:
            record = saved_of(done.result.photo)
            record.pictures = {name: folder.stage(name, content) for name, content in done.pictures.items()}
            saved.save(key, record)
        return done.result

    under_way: deque[tuple[str | None, PhotoResult | Future[Done]]] = deque()
    for name, path in photos.items():
        under_way.append(start(name, path))
        while under_way and (isinstance(under_way[0][1], PhotoResult) or len(under_way) > _QUEUE * workers.capacity()):
            yield collect(*under_way.popleft())
    while under_way:
        yield collect(*under_way.popleft())


def _title(predictor: Predictor, root: Path) -> str:
    names = (category.name if predictor.outlines else category.part_label for category in predictor.info.categories)
    counted = " and ".join(dict.fromkeys(names))
    return f"{counted[:1].upper()}{counted[1:]} counts: {root.name}"


def _facts(predictor: Predictor, model: _Path, boxes: _Path | None, calibration: _Path | None) -> dict[str, str]:
    """Names without their folders, because the report is passed on."""
    files = {"Model": model, "Boxes": boxes, "Calibration": calibration}
    facts = {kind: Path(os.path.abspath(path)).name for kind, path in files.items() if path is not None}
    if boxes is None:
        facts["Lowest score"] = f"{predictor.min_score:g}"
        if predictor.min_score < predictor.info.score_threshold and not predictor.outlines:
            facts["Lowest score in the means"] = f"{predictor.info.score_threshold:g}"
        if predictor.info.tile_size:
            facts["Tiles"] = f"{predictor.info.tile_size} px"
    if interval := predictor.info.interval:
        facts["Intervals of counts"] = f"{interval.coverage:.0%}"
    return facts
