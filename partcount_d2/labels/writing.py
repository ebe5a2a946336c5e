"""Writes labels for COCO tools, LabelMe or CVAT. It replaces no file, and a failure leaves none behind."""

import json
import os
from collections import Counter
from pathlib import Path

from ..errors import InputError
from .formats import cvat, labelme
from .model import Labels
from .to_coco import relative_name, to_coco


def photo_folder(labels: Labels) -> Path:
    """The deepest folder that holds all the photos."""
    return Path(os.path.commonpath([photo.path.parent.resolve() for photo in labels.photos]))


def task_labels_path(cvat_file: Path) -> Path:
    return cvat_file.with_suffix(".task-labels.json")


def write_coco(labels: Labels, out: Path) -> None:
    _write_new({out: json.dumps(to_coco(labels, out.parent, "Labels, converted by partcount")).encode()})


def write_cvat(labels: Labels, out: Path) -> None:
    annotations = cvat.write(labels, photo_folder(labels), out.parent)
    _write_new({out: annotations, task_labels_path(out): cvat.task_labels(labels.categories)})


def write_labelme(labels: Labels, out: Path) -> None:
    """A file per photo, in the photos' own sub-folders. `out` may be the folder of the photos."""
    top = photo_folder(labels)
    places = [out / relative_name(photo.path, top) for photo in labels.photos]
    # Where a.jpg and a.png would share a.json, each keeps its suffix.
    stems = Counter(str(place.with_suffix("")).casefold() for place in places)
    files = {}
    for place, photo in zip(places, labels.photos, strict=True):
        path = place.with_suffix(
            ".json" if stems[str(place.with_suffix("")).casefold()] == 1 else f"{place.suffix}.json"
        )
        files[path] = labelme.write(photo, labels.categories, path.parent)
    _write_new(files)


def _write_new(files: dict[Path, bytes]) -> None:
    if taken := next(filter(os.path.lexists, files), None):
        raise InputError(f"{taken} is already there, and will not be replaced. Move it away, or choose another --out.")
    written = []
    try:
        for path, content in files.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.open("xb") as file:
                written.append(path)
                file.write(content)
    except BaseException:
        for path in written:
            path.unlink()
        raise
