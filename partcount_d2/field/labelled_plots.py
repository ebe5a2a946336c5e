"""Sets a label file's counts beside those of objects.csv, for tuning."""

import filecmp
from pathlib import Path

from ..errors import InputError
from ..inference.tables import at_edge
from ..labels.classes import match_classes
from ..labels.coco import read_coco
from ..labels.model import Labels
from ..labels.options import LabelOptions
from ..labels.photo_names import PhotoNames
from ..labels.reading import read_labels
from .notes import Note, note_all
from .objects_table import ObjectsTable
from .plot_means import CountedObject
from .tuning import LabelledPlot, pair_plots


def read_labelled_plots(
    path: Path, options: LabelOptions, table: ObjectsTable, group_of: dict[str, str], note: Note
) -> list[LabelledPlot]:
    true = _true_counts(read_labels(path, options), path, table, list(group_of), note)
    plots = pair_plots(table.objects.values(), true, group_of)
    if not plots:
        raise InputError(
            f"{path}: in its photos, no class has both labelled parts and detections in {table.path}, clear of the "
            "frame. Check the class names, or label other photos."
        )
    return plots


def _true_counts(
    labels: Labels, source: Path, table: ObjectsTable, photos: list[str], note: Note
) -> list[CountedObject]:
    """Of those labelled photos that are among `photos`. `source` is the label file, for messages."""
    counted = [photo for photo in labels.photos if any(obj.count is not None for obj in photo.objects)]
    if not counted:
        raise InputError(f"{source}: no object has dots or a count, so there is no true mean to tune for.")
    names = _table_names([photo.path for photo in counted], photos, source, _counted_files(table))
    if not any(names):
        raise InputError(
            f"{source}: none of its photos, such as {counted[0].path}, is in {table.path}. "
            "Run `partcount predict` on the labelled photos and the others together."
        )
    for photo, name in zip(counted, names, strict=True):
        if name and not photo.width:
            raise InputError(f"{source}: {photo.path.name} was not found, so its frame is unknown. Give --images.")
    missing = [str(photo.path) for photo, name in zip(counted, names, strict=True) if name is None]
    note_all(note, f"These labelled photos are not in {table.path}, and are left out of the tuning", missing)
    known = list({obj.category for obj in table.objects.values()})
    classes = {index: known[found] for index, found in match_classes(labels, known).items() if found is not None}
    return [
        CountedObject(name, classes[obj.category], obj.count, at_edge=at_edge(obj, photo))
        for photo, name in zip(counted, names, strict=True)
        for obj in photo.objects
        if name is not None and obj.count is not None and obj.category in classes
    ]


def _counted_files(table: ObjectsTable) -> PhotoNames[Path]:
    photos = read_coco(table.predictions).photos if table.predictions.is_file() else []
    return PhotoNames(photo.path for photo in photos if photo.path.is_file())


def _table_names(paths: list[Path], photos: list[str], source: Path, files: PhotoNames[Path]) -> list[str | None]:
    known = PhotoNames(photos)

    def name_of(path: Path, typed: str) -> str | None:
        """Cameras repeat their file names, so a namesake must have the same bytes, where both files are at hand."""
        name = known.find(typed, str(source))
        counted = files.matches(name) if name and path.is_file() else []
        return name if not counted or any(filecmp.cmp(path, file, shallow=False) for file in counted) else None

    names = [name_of(path, path.absolute().as_posix()) for path in paths]
    if not any(names):  # the labels are of copies in another folder
        names = [name_of(path, path.name) for path in paths]
    first: dict[str, Path] = {}
    for path, name in zip(paths, names, strict=True):
        if name and first.setdefault(name, path) != path:
            raise InputError(
                f"{source}: the counted photo {name} may be {first[name]} or {path}. "
                "Run `partcount predict` on the folder that holds both."
            )
    return names
