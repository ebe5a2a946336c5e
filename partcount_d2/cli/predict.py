from pathlib import Path
from typing import Annotated

import typer

from ..inference.model_folder import DEFAULT_MODEL
from .common import Device, MinScore, Model, progress_bar


def predict(
    photos: Annotated[list[Path], typer.Argument(help="Photos, and folders to search for photos.")],
    out: Annotated[Path, typer.Option(help="The folder for the results.")],
    model: Model = DEFAULT_MODEL,
    min_score: MinScore = None,
    device: Device = "cpu",
    report: Annotated[bool, typer.Option(help="Draw the overlays.")] = True,
) -> None:
    """Count the parts of each object in photos."""
    from ..inference.batch import predict_photos

    results = predict_photos(
        photos, out, model, min_score=min_score, device=device, overlays=report, progress=progress_bar
    )
    counted = [result.photo for result in results if not result.error]
    for result in results:
        if result.error:
            typer.echo(f"failed: {result.error}", err=True)
    objects, parts = sum(len(photo.objects) for photo in counted), sum(photo.total_parts for photo in counted)
    typer.echo(f"{objects} objects with {parts} parts in {len(counted)} of {len(results)} photos. Results: {out}")
    raise typer.Exit(0 if len(counted) == len(results) else 1)
