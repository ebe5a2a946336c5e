"""The `partcount` command. Each command imports what it needs when it runs, so that all start quickly."""

import sys

import typer

from ..errors import InputError
from .calibrate import calibrate
from .check import check
from .convert import convert
from .demo import demo
from .evaluate import evaluate
from .export import export
from .predict import predict
from .summarize import summarize
from .train import train

_NEEDS_DETECTRON2 = (
    "This needs PyTorch and Detectron2. In a clone of partcount, `make env` installs them; or, in an environment "
    'that has them, run `pip install ".[train]"`.'
)
_NEEDS_DASK = '--scheduler needs Dask. In a clone of partcount, run `pip install ".[cluster]"`.'
_REMEDIES = dict.fromkeys(("torch", "torchvision", "detectron2", "fvcore"), _NEEDS_DETECTRON2) | {
    "distributed": _NEEDS_DASK
}
_INTERRUPTED = 130  # Typer's exit status after Ctrl-C

app = typer.Typer(
    help="Find the objects in field photos and count the parts of each.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
)
for command in (predict, summarize, calibrate, check, convert, train, evaluate, export, demo):
    app.command()(command)


def main(arguments: list[str] | None = None) -> None:
    """Exit status: 0 done; 1 done, but some photos failed; 2 nothing done."""
    try:
        app(arguments, prog_name="partcount")
    except SystemExit as stop:
        if stop.code == _INTERRUPTED:
            print("Stopped. Earlier files are whole.", file=sys.stderr)
        raise
    except InputError as error:
        message = str(error)
    except OSError as error:
        message = f"{error.filename}: {error.strerror}" if error.filename else str(error)
    except MemoryError:
        message = "The memory is full. Close other programs, or split the input."
    except ModuleNotFoundError as error:
        if error.name not in _REMEDIES:
            raise
        message = _REMEDIES[error.name]
    print(f"error: {message}", file=sys.stderr)
    sys.exit(2)
