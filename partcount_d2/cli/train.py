import shlex
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from functools import partial
from pathlib import Path
from time import monotonic
from typing import Annotated

import typer

from ..errors import InputError
from .common import Dots, Exhaustive, Images, LabelsPath, Objects, Parts

_MOST_MINUTES = 7 * 24 * 60
_FEW_STEPS = 300  # of one half
_LOW_RECALL = 70  # percent
_LOG_PERIOD = 60  # seconds


def train(
    labels: LabelsPath,
    out: Annotated[Path, typer.Option(help="The model folder to make.")],
    minutes: Annotated[float, typer.Option(help="The time for the whole command.")] = 30,
    start: Annotated[
        str | None, typer.Option("--from", help="Go on from this model. Default: from ImageNet weights.")
    ] = None,
    val: Annotated[Path | None, typer.Option(help="Labels to validate on. Default: some photos of LABELS.")] = None,
    images: Images = None,
    dots: Dots = None,
    objects: Objects = None,
    parts: Parts = None,
    exhaustive: Exhaustive = True,
) -> None:
    """Train a model on your own labels. If it is stopped, the same command goes on with it."""
    if not 0 < minutes <= _MOST_MINUTES:
        raise InputError(f"--minutes must be above 0 and at most {_MOST_MINUTES}, not {minutes:g}")
    deadline = monotonic() + 60 * minutes
    from ..inference.model_folder import find_model, shipped_models
    from ..labels.options import LabelOptions
    from ..labels.reading import read_labels
    from ..report.figures import describe

    options = LabelOptions(images, dots, objects, parts, exhaustive)
    training, validation = read_labels(labels, options), read_labels(val, options) if val else None
    start_folder = None if start is None else find_model(start)
    from ..engine.from_labels import VALIDATION_PAGE, Job, train_model

    job = Job(training, labels, out, deadline, validation, start_folder)
    with _countdown(lambda: job.deadline) as show:
        trained = train_model(job, partial(print, flush=True), show)

    info, steps = trained.info, trained.steps
    print(f"{'Steps':<15}" + ", ".join(f"{half} {taken}" for half, taken in steps.items()))
    print(f"On the validation photos, at the score threshold {info.score_threshold:g}:\n{describe(trained.figures)}")
    if min(steps.values()) < _FEW_STEPS:
        print(f"Under {_FEW_STEPS} steps are too few to learn well. Give more --minutes.")
    if trained.figures["bbox" if info.kind == "counter" else "masks"]["recall"] < _LOW_RECALL:
        print("The model misses many objects. Train for longer, or on more photos with every object labelled.")
    if info.kind == "counter" and info.interval is None:
        print("Counts will have no intervals: those need at least 9 counted objects found in the validation photos.")
    if info.licence:
        print(f"The model keeps the licence of the one that it started from: {info.licence}")
    folder = f"./{out}" if str(out) in shipped_models() else str(out)
    print(f"Wrote the model. Count with: partcount predict PHOTOS --out out --model {shlex.quote(folder)}")
    print(f"Its validation photos are in {out / VALIDATION_PAGE}")


@contextmanager
def _countdown(deadline: Callable[[], float]) -> Iterator[Callable[[str], None]]:
    """A bar that fills toward the deadline. A log file gets a line each minute instead."""
    from rich.console import Console
    from rich.progress import BarColumn, Progress

    console, begun = Console(stderr=True), monotonic()
    logged = begun

    def show(doing: str) -> None:
        nonlocal logged
        now = monotonic()
        left = f"{timedelta(seconds=round(max(0, deadline() - now)))} left"
        bar.update(task, description=doing, completed=now - begun, total=deadline() - begun, left=left)
        if not console.is_terminal and now - logged >= _LOG_PERIOD:
            console.print(f"{left}  {doing}")
            logged = now

    columns = BarColumn(), "{task.fields[left]}", "{task.description}"
    with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task("Starting", left="")
        yield show
