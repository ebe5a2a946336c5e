"""The options, notes and progress bar that commands share."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, TypeVar

from typer import Argument, Option, echo

Model = Annotated[str, Option(help="grapes, apples, or a model folder.")]
MinScore = Annotated[float | None, Option(help="The weakest detection to count. Default: the model's threshold.")]
Tile = Annotated[
    int | None, Option(metavar="PIXELS", help="Find objects in tiles of this side, for wide scenes of small objects.")
]
Device = Annotated[str, Option(help="cpu (ONNX Runtime) or cuda (PyTorch).")]

# A command that reads labels takes all five, for a LabelOptions.
Images = Annotated[Path | None, Option(help="The folder of the labelled photos. Default: beside the labels.")]
Dots = Annotated[Path | None, Option(help="A table of dots (photo,x,y) for the labels' boxes.")]
Objects = Annotated[list[str] | None, Option("--object", help="The label that marks objects. May be repeated.")]
Parts = Annotated[list[str] | None, Option("--part", help="The label that marks parts. May be repeated.")]
Exhaustive = Annotated[
    bool, Option(" /--not-exhaustive", show_default=False, help="The photos also show objects that have no box.")
]
LabelsPath = Annotated[Path, Argument(help="A label file, or a folder of them.")]
ObjectsCsv = Annotated[Path, Argument(help="The objects.csv that `partcount predict` wrote.")]

_Item = TypeVar("_Item")


def note(text: str) -> None:
    echo(f"note: {text}", err=True)


def progress_bar(items: Iterable[_Item], total: int, doing: str = "Counting") -> Iterable[_Item]:
    if total <= 1:
        return items
    from rich.console import Console
    from rich.progress import track

    return track(items, doing, total, console=Console(stderr=True))
