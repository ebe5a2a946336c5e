from pathlib import Path
from typing import Annotated

import typer

from ..labels.options import LabelOptions
from .common import Dots, Exhaustive, Images, LabelsPath, Objects, Parts, progress_bar

_PLACES_SHOWN = 5


def check(
    labels: LabelsPath,
    out: Annotated[Path, typer.Option(help="The folder for the drawings.")] = Path("label_check"),
    draw: Annotated[
        bool, typer.Option(help="Draw the labels on their photos. Without, all doubts are printed.")
    ] = True,
    images: Images = None,
    dots: Dots = None,
    objects: Objects = None,
    parts: Parts = None,
    exhaustive: Exhaustive = True,
) -> None:
    """Show how labels are understood and what is doubtful in them, and draw them."""
    from ..labels.checking import check_photos
    from ..labels.description import describe_doubts, describe_labels
    from ..labels.doubts import DOUBTS_FILE, Doubt
    from ..labels.reading import read_labels_quietly
    from ..own_files import OVERLAYS

    read = read_labels_quietly(labels, LabelOptions(images, dots, objects, parts, exhaustive))
    most_places = _PLACES_SHOWN if draw else None
    draw = draw and read.doubts.total(Doubt.MISSING_PHOTO) < len(read.photos)
    check_photos(read, out if draw else None, lambda photos: progress_bar(photos, len(photos), "Checking"))
    typer.echo(f"{describe_labels(read)}\n\n{describe_doubts(read.doubts, most_places)}")
    if draw:
        typer.echo(f"\nLook at the drawings in {out / OVERLAYS}. All doubts are listed in {out / DOUBTS_FILE}.")
    failed = {Doubt.MISSING_PHOTO, Doubt.UNREADABLE_PHOTO, Doubt.WRONG_SIZE} & set(read.doubts.kinds())
    raise typer.Exit(1 if failed or not read.photos else 0)
