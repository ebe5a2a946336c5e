"""Counts many photos, and writes the tables, the predictions and the overlays."""

import json
import os
import posixpath
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from os import PathLike
from pathlib import Path

from ..errors import InputError
from ..labels.coco import to_coco
from ..labels.model import Labels, Photo
from ..photos import read_photo
from ..report.overlay import overlay_jpeg
from .inputs import find_photos
from .model_folder import DEFAULT_MODEL
from .output_folder import OVERLAYS, OutputFolder
from .predictor import Predictor
from .tables import PhotoResult, objects_csv, photos_csv

_TABLES = ("objects.csv", "photos.csv", "predictions.json")
# Each photo under way holds its pixels and the networks' buffers. More cores go to threads within a photo.
_MAX_PHOTOS_AT_ONCE = 4


def predict_photos(
    inputs: str | PathLike[str] | Iterable[str | PathLike[str]],
    out: str | PathLike[str],
    model: str | PathLike[str] = DEFAULT_MODEL,
    *,
    min_score: float | None = None,
    device: str = "cpu",
    overlays: bool = True,
    progress: Callable[[Iterable[PhotoResult], int], Iterable[PhotoResult]] = lambda results, total: results,
) -> list[PhotoResult]:
    """What `partcount predict` does. A photo that cannot be read fails alone, with its `error` set."""
    photos = find_photos([inputs] if isinstance(inputs, str | PathLike) else inputs)
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    workers = min(cores, len(photos), _MAX_PHOTOS_AT_ONCE)
    predictor = Predictor(model, min_score, device, threads=cores // workers)
    folder = OutputFolder(Path(out), [*_TABLES, *(map(_overlay_name, photos) if overlays else ())])

    def count(name: str, path: Path) -> PhotoResult:
        group = posixpath.dirname(name)
        try:
            pixels = read_photo(path)
        except InputError as error:
            return PhotoResult(name, Photo(path, 0, 0, group=group), str(error).replace(str(path), name))
        photo = Photo(path, pixels.shape[1], pixels.shape[0], predictor(pixels, "RGB"), group)
        if overlays:
            folder.write(_overlay_name(name), overlay_jpeg(pixels, photo.objects))
        return PhotoResult(name, photo)

    pool = ThreadPoolExecutor(workers)
    try:
        results = list(progress(pool.map(count, photos, photos.values()), len(photos)))
    finally:
        pool.shutdown(cancel_futures=True)

    if all(result.error for result in results):
        raise InputError(f"No photo could be read, so nothing was written. The first: {results[0].error}")
    categories = predictor.info.categories
    counted = Labels(categories, [result.photo for result in results if not result.error])
    predictions = json.dumps(to_coco(counted, folder.path, "Model-labelled by partcount")).encode()
    for name, content in zip(
        _TABLES, [objects_csv(results, categories), photos_csv(results), predictions], strict=True
    ):
        folder.write(name, content)
    folder.finish()
    return results


def _overlay_name(photo: str) -> str:
    return f"{OVERLAYS}/{photo.removesuffix('.jpg')}.jpg"
