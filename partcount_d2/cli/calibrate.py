from pathlib import Path
from typing import Annotated

import typer

from ..errors import InputError
from .common import ObjectsCsv, note


def calibrate(
    objects_csv: ObjectsCsv,
    hand_counts: Annotated[Path, typer.Argument(help="A table of photo,object,actual and, for several views, bunch.")],
    out: Annotated[Path, typer.Option(help="The JSON file for the calibration. Its plot goes beside it, as SVG.")],
) -> None:
    """Learn actual counts from visible ones, for `predict --calibration`."""
    from ..field.fit_plot import describe_line, fit_svg
    from ..field.hand_counts import read_hand_counts
    from ..field.line_fit import fit_calibration
    from ..field.objects_table import read_objects
    from ..field.result_files import write_results

    if out.is_dir() or out.suffix.lower() == ".svg":
        raise InputError(f"--out names a JSON file, such as calibration.json, not {out}")
    plot = out.with_suffix(".svg")
    views = read_hand_counts(hand_counts, read_objects(objects_csv, note, numbered=True), note)
    calibration = fit_calibration(views, hand_counts, note)
    text = f"{calibration.model_dump_json(indent=2)}\n"
    write_results(out.parent, {out.name: text.encode(), plot.name: fit_svg(calibration, views)})
    for name, line in calibration.classes.items():
        typer.echo(f"{name}: {describe_line(line)}")
    typer.echo(f"Calibration: {out}. Plot: {plot}")
