from pathlib import Path
from typing import Annotated

import typer

from .common import progress_bar

_SEEDS = range(1, 5)
_TITLE = "Berry counts: synthetic scenes"


def demo(out: Annotated[Path, typer.Option(help="The folder for the scenes and results.")] = Path("out/demo")) -> None:
    """Count a few rendered scenes, and show the true counts beside the model's."""
    from ..inference.batch import predict_photos
    from ..labels.coco import read_coco
    from ..synthetic.grapes import GRAPES, render_scene
    from ..synthetic.scenes import write_scenes

    scenes = read_coco(write_scenes(out / "synthetic_scenes", render_scene, _SEEDS, GRAPES)).photos
    results = predict_photos([scene.path for scene in scenes], out, title=_TITLE, progress=progress_bar)
    rows: list[tuple[object, ...]] = [("scene", "true clusters", "found", "true berries", "counted")]
    for true, result in zip(scenes, results, strict=True):
        found = result.photo
        rows.append((result.name, len(true.objects), len(found.objects), true.total_parts, found.total_parts))
    typer.echo("These scenes are synthetic. They show that partcount runs, not how well it counts real photos.\n")
    for row in rows:
        typer.echo("{:<16}{:>14}{:>7}{:>15}{:>9}".format(*row))
    typer.echo(f"\nOpen {out / 'report.html'} in a browser.\nFor your own photos: make demo PHOTOS=folder")
