"""Writes labels for COCO tools, LabelMe or CVAT. It replaces no file, and a failure leaves none behind."""

import json
import os
from collections import Counter
from pathlib import Path

from ..errors import InputError
from ..safe_files import make_folder
from .formats import cvat, labelme
from .model import Labels
from .to_coco import relative_name, to_coco


def photo_folder(labels: Labels) -> Path:
    """The deepest folder that holds all the photos."""
    return Path(os.path.commonpath([photo.path.parent.resolve() for photo in labels.photos]))


def task_labels_path(cvat_file: Path) -> Path:
    return cvat_file.with_suffix(cvat.TASK_LABELS)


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
    # Each file takes its name only when all are whole, so a full disk or a killed run leaves no half of one.
    partial = {path: path.with_name(f".{os.getpid()}-{index}.partial") for index, path in enumerate(files)}
    try:
        for path, content in files.items():
            make_folder(path.parent)
            partial[path].write_bytes(content)
        for path in files:
            partial[path].rename(path)
    except OSError as error:
        raise InputError(f"{path} cannot be written: {error.strerror}. Choose another --out.") from error
    finally:
        for left_over in filter(os.path.exists, partial.values()):
            left_over.unlink()
