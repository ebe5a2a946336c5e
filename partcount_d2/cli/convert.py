import shlex
from enum import StrEnum, auto
from pathlib import Path
from typing import Annotated

import typer

from ..errors import InputError
from ..labels.options import LabelOptions
from .common import Dots, Exhaustive, Images, LabelsPath, Objects, Parts


class Format(StrEnum):
    coco = auto()
    labelme = auto()
    cvat = auto()


def convert(
    labels: LabelsPath,
    out: Annotated[Path, typer.Option(help="The file to make, or for LabelMe the folder.")],
    to: Annotated[
        Format | None, typer.Option(case_sensitive=False, help="Default: cvat for an .xml file, or else coco.")
    ] = None,
    images: Images = None,
    dots: Dots = None,
    objects: Objects = None,
    parts: Parts = None,
    exhaustive: Exhaustive = True,
) -> None:
    """Write labels or predictions for COCO tools, or for correction in LabelMe or CVAT."""
    from ..labels import writing
    from ..labels.description import describe_labels
    from ..labels.doubts import Doubt
    from ..labels.reading import read_labels

    to = to or (Format.cvat if out.suffix.lower() == ".xml" else Format.coco)
    if to != Format.labelme:
        out = _file(out, to)
    read = read_labels(labels, LabelOptions(images, dots, objects, parts, exhaustive))
    if not read.photos:
        raise InputError(f"{labels}: lists no photos")
    if unsized := [photo.path for photo in read.photos if not (photo.width and photo.height)]:
        raise InputError(
            f"{labels}: gives no size for {unsized[0]}, which is missing or unreadable. "
            "Name the folder of the photos with --images."
        )
    writers = {Format.coco: writing.write_coco, Format.labelme: writing.write_labelme, Format.cvat: writing.write_cvat}
    writers[to](read, out)

    typer.echo(f"{describe_labels(read)}\nWrote {out}")
    photos = writing.photo_folder(read)
    if to == Format.cvat:
        typer.echo(
            f"In CVAT, make a task from the photos in {photos}, with the labels in {writing.task_labels_path(out)}"
        )
        typer.echo(f'as its "Raw" labels. Then upload {out.name} to it as "CVAT 1.1".')
    elif to == Format.labelme:
        apart = [] if out.resolve() == photos else ["--output", str(out)]
        typer.echo(f"Correct them with: {shlex.join(['labelme', str(photos), *apart])}")
        if apart and any(photo.path.parent.resolve() != photos for photo in read.photos):
            typer.echo("If an older LabelMe shows no labels, add one sub-folder's name to both paths.")
    if missing := read.doubts.total(Doubt.MISSING_PHOTO):
        typer.echo(f"{missing} of the photos are missing. Name their folder with --images.", err=True)


def _file(out: Path, to: Format) -> Path:
    """The suffix is how the file is known when it is read again."""
    suffix = ".xml" if to == Format.cvat else ".json"
    if out.is_dir() or not out.suffix:
        return out / f"annotations{suffix}"
    if out.suffix.lower() != suffix:
        raise InputError(f"{out}: the name of a {to.name.upper()} file must end in {suffix}")
    return out
