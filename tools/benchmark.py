#!/usr/bin/env python
"""Measure a grape model's accuracy, robustness and speed, and print the tables of docs/results.md.

Needs the datasets under $DETECTRON2_DATASETS, and an otherwise idle machine.
"""

import os
from pathlib import Path
from typing import Annotated

import typer
from benchmarks.accuracy import accuracy_rows, no_grape_rows, plot_counts, robustness_rows, score
from benchmarks.speed import speed_rows
from markdown_table import print_table
from messages import plain_errors

from partcount_d2.inference.model_folder import DEFAULT_MODEL
from partcount_d2.inference.predictor import Predictor


def benchmark(
    model: str = DEFAULT_MODEL,
    split: Annotated[str, typer.Option(help="Choose on val; report on test.")] = "test",
    yolo: Annotated[Path | None, typer.Option(help="YOLO26n as ONNX for 640 px, to time beside ours.")] = None,
    plot: Annotated[Path | None, typer.Option(help="Where to draw predicted against true counts.")] = None,
    speed: bool = True,
) -> None:
    data = Path(os.getenv("DETECTRON2_DATASETS", "datasets"))
    files = {kind: data / "wgisd" / f"{kind}_{split}.json" for kind in ("countable", "clusters")}
    if speed:
        print_table(speed_rows(model, files["clusters"], yolo))
    predictor = Predictor(model)
    outcomes = {kind: score(predictor, path) for kind, path in files.items()}
    print_table(accuracy_rows(outcomes))
    print_table(robustness_rows(predictor, files["clusters"]))
    print_table(no_grape_rows(predictor, data))
    if plot:
        plot_counts(outcomes, plot)
    if speed:
        from benchmarks.training import training_rows  # last: a child's peak memory starts at its parent's

        print_table(training_rows(model, outcomes["clusters"]))


if __name__ == "__main__":
    with plain_errors():
        typer.run(benchmark)
