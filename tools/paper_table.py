#!/usr/bin/env python
"""Train and score the variants in configs/paper, and print the tables of docs/paper.md.

Run it again after a break: it skips the runs that are scored, and resumes the others.
"""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Annotated

import typer
from markdown_table import print_table
from messages import plain_errors
from paper.runs import RUNS, Run
from paper.tables import global_count_rows, size_rows, variant_rows


def paper_table(
    overrides: Annotated[list[str] | None, typer.Argument(help="KEY VALUE ..., for every run.")] = None,
    out: Path = Path("output/paper"),
    only: Annotated[list[str] | None, typer.Option(help="Train just this config, such as dr. Repeatable.")] = None,
    jobs: Annotated[int, typer.Option(help="Runs side by side, for a GPU.")] = 1,
    sizes: Annotated[bool, typer.Option(help="Count parameters, and time each variant on the CPU.")] = True,
) -> None:
    runs = {name: Run(name, out, overrides or []) for name in RUNS}
    wanted = [run for name, run in runs.items() if not only or name in only]
    with ThreadPoolExecutor(1) as first, ThreadPoolExecutor(jobs) as pool:
        needed = any(run.needs_detector and not run.scores_file.exists() for run in wanted)
        detector = first.submit(Run("detector", out, overrides or []).train if needed else lambda: None)

        def finish(run: Run) -> None:
            if run.needs_detector or jobs == 1:
                detector.result()
            run.train_and_score()

        list(pool.map(finish, wanted))
    scores = {name: run.scores() for name, run in runs.items() if run.scores_file.exists()}
    print_table(variant_rows(scores))
    print_table(global_count_rows(scores))
    if sizes:
        print_table(size_rows(runs))


if __name__ == "__main__":
    with plain_errors():
        typer.run(paper_table)
