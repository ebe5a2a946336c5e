import atexit
import gc
import warnings
from pathlib import Path
from typing import Annotated

import typer

from ..errors import InputError
from ..inference.model_folder import DEFAULT_MODEL
from ..labels.options import LabelOptions
from .common import Device, Dots, Exhaustive, Images, MinScore, Model, Objects, Parts, Tile, progress_bar


def predict(
    photos: Annotated[list[Path], typer.Argument(help="Photos, and folders to search for photos.")],
    out: Annotated[Path, typer.Option(help="The folder for the results.")],
    model: Model = DEFAULT_MODEL,
    min_score: MinScore = None,
    tile: Tile = None,
    device: Device = "cpu",
    scheduler: Annotated[str | None, typer.Option(metavar="ADDRESS", help="Count on this Dask cluster.")] = None,
    calibration: Annotated[Path | None, typer.Option(help="From `partcount calibrate`: adds actual counts.")] = None,
    report: Annotated[bool, typer.Option(help="Write report.html and the overlays.")] = True,
    title: Annotated[str | None, typer.Option(help="The report's title.")] = None,
    boxes: Annotated[Path | None, typer.Option(help="Labels: count in their boxes, and skip the detector.")] = None,
    images: Images = None,
    dots: Dots = None,
    objects: Objects = None,
    parts: Parts = None,
    exhaustive: Exhaustive = True,
) -> None:
    """Count the parts of each object in photos; with --model apples, outline and count the objects."""
    from ..inference.batch import count_photos

    # Python's last search for garbage, through every module, takes a twentieth of a run on one photo.
    atexit.register(gc.freeze)
    warnings.filterwarnings("ignore", module="PIL")  # they name no photo, and a photo that fails gets its own message
    label_options = LabelOptions(images, dots, objects, parts, exhaustive)
    label_options.require_labels(boxes, "--boxes LABELS")
    if boxes is not None and (min_score, tile) != (None, None):
        raise InputError("--min-score and --tile are for the detector, which --boxes skips: leave them out")
    results = count_photos(
        photos,
        out,
        model,
        min_score=min_score,
        tile=tile,
        device=device,
        scheduler=scheduler,
        boxes=boxes,
        label_options=label_options,
        calibration=calibration,
        report=report,
        title=title,
        progress=progress_bar,
    )
    errors, counted, reused, found, total, has_parts = [], 0, 0, 0, 0, False
    try:
        for result in results:
            if result.error:
                errors.append(result.error)
            else:
                counted, reused = counted + 1, reused + result.reused
                found, total = found + len(result.photo.objects), total + result.photo.total_parts
                has_parts = has_parts or any(obj.count is not None for obj in result.photo.objects)
    except KeyboardInterrupt:
        results.close()
        typer.echo("The photos counted so far are kept, and the same command goes on from here.", err=True)
        raise
    except OSError as error:
        cause = f"{error.filename or out}: {error.strerror or error}"
        raise InputError(f"{cause}. Earlier results are whole. Mend that, and the same command goes on.") from error
    for failure in errors:
        typer.echo(f"failed: {failure}", err=True)
    with_parts = f" with {total} parts" if has_parts else ""
    typer.echo(f"{found} objects{with_parts} in {counted} of {counted + len(errors)} photos. Results: {out}")
    if reused:
        typer.echo(f"{reused} of the photos had been counted before, and were not counted again.")
    if report:
        typer.echo(f"Open {out / 'report.html'} in a browser.")
    raise typer.Exit(1 if errors else 0)
