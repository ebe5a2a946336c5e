"""The options and the progress bar that commands share."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, TypeVar

from typer import Option

Model = Annotated[str, Option(help="A shipped model's name, or a model folder.")]
MinScore = Annotated[float | None, Option(help="The weakest detection to count. Default: the model's threshold.")]
Device = Annotated[str, Option(help="cpu (ONNX Runtime) or cuda (PyTorch).")]
Images = Annotated[Path | None, Option(help="The folder that the labels' file names are relative to.")]

_Item = TypeVar("_Item")


def progress_bar(items: Iterable[_Item], total: int) -> Iterable[_Item]:
    if total == 1:
        return items
    from rich.console import Console
    from rich.progress import track

    return track(items, "Counting", total, console=Console(stderr=True))
