#!/usr/bin/env python
"""Compare the methods of `partcount summarize`, measure the biases that remain, and print the tables of docs/plots.md.

Needs wgisd/ under $DETECTRON2_DATASETS.
"""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer
from markdown_table import markdown_table
from messages import plain_errors
from plot_means.biases import frame_rows, occlusion_rows
from plot_means.rendered import calibration_rows
from plot_means.simulated import coverage_rows, simulated_rows
from plot_means.varieties import variety_tables

from partcount_d2.inference.model_folder import DEFAULT_MODEL
from partcount_d2.inference.predictor import Predictor


def compare(
    model: str = DEFAULT_MODEL,
    write: Annotated[Path | None, typer.Option(help="A page whose marked tables to replace: docs/plots.md.")] = None,
) -> None:
    page = write.read_text("utf-8") if write else ""
    for name, rows in _tables(Predictor(model), Path(os.getenv("DETECTRON2_DATASETS", "datasets")) / "wgisd"):
        table = markdown_table(rows)
        print(f"{name}\n\n{table}", flush=True)
        page = re.sub(rf"(<!-- {name} -->\n\n)(\|.*\n)*", rf"\g<1>{table}", page)
    if write:
        write.write_text(page, "utf-8")


def _tables(predictor: Predictor, wgisd: Path) -> Iterator[tuple[str, list[list[str]]]]:
    for kind in ("clusters", "countable"):
        yield from zip((kind, f"{kind}, tuned"), variety_tables(predictor, wgisd, kind), strict=True)
    yield "simulated", simulated_rows(size_effect=0)
    yield "simulated, larger objects score higher", simulated_rows(size_effect=1.5)
    yield "coverage", coverage_rows()
    yield "frame", frame_rows(wgisd)
    yield "occlusion", occlusion_rows(wgisd)
    yield "calibration", calibration_rows(predictor)


if __name__ == "__main__":
    with plain_errors():
        typer.run(compare)
