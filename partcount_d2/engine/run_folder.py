"""The folder beside a model in which `partcount train` works, and from which a stopped training goes on."""

import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from ..errors import InputError
from ..own_files import TRAINING_MARK
from ..safe_files import locked, replace_file


@contextmanager
def run_folder(out: Path, identity: str, say: Callable[[str], None]) -> Iterator[Path]:
    """It stays only if the training fails after a checkpoint. Its mark holds the `identity` of that training."""
    place = out.resolve()
    run = place.with_name(f"{place.name}.training")
    mark, checkpoint = run / TRAINING_MARK, run / "last_checkpoint"
    if not mark.exists() and run.exists() and (not run.is_dir() or any(run.iterdir())):
        raise InputError(f"{run} is in the way of the training's own files. Move it away, or choose another --out.")
    run.mkdir(parents=True, exist_ok=True)
    mark.touch()
    with locked(run):
        if checkpoint.exists() and mark.read_bytes() != identity.encode():
            raise InputError(
                f"{run} holds an unfinished training from other labels, photos or options. Run its command again to "
                "finish it, delete that folder to start anew, or choose another --out."
            )
        try:
            replace_file(mark, identity.encode())
            yield run
        except BaseException:
            if checkpoint.exists():
                say(f"The training so far is kept in {run}. The same command goes on from there.")
            else:
                _remove(run)
            raise
        _remove(run)


def _remove(run: Path) -> None:
    """Windows keeps the open lock file. The folder then stays, with its mark, so that it can be used again."""
    shutil.rmtree(run, ignore_errors=True)
    if run.exists():
        (run / TRAINING_MARK).touch()
