from pathlib import Path
from typing import Annotated

import typer

from .common import Dots, Exhaustive, Images, Objects, Parts


def export(
    run: Annotated[Path, typer.Argument(help="The OUTPUT_DIR of a training run.")],
    out: Annotated[Path, typer.Option(help="The model folder to make.")],
    val: Annotated[Path | None, typer.Option(help="Validation labels. Default: the run's first test set.")] = None,
    images: Images = None,
    dots: Dots = None,
    objects: Objects = None,
    parts: Parts = None,
    exhaustive: Exhaustive = True,
) -> None:
    """Turn a training run into a model folder."""
    from ..engine.export import export_run
    from ..labels.options import LabelOptions

    info = export_run(run, out, val, LabelOptions(images, dots, objects, parts, exhaustive))
    if info.kind == "counter" and info.interval is None:
        typer.echo("Counts will have no intervals: those need at least 9 counted objects found in --val.")
    typer.echo(f"Wrote {out}. Use it with --model.")
