"""Writing that leaves earlier files whole after a kill, a full disk or a second run on the same folder."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from hashlib import file_digest, sha256
from pathlib import Path

from .errors import InputError

LOCK = ".partcount-lock"


def replace_file(path: Path, content: bytes) -> None:
    """`path` has either its earlier content or all of the new. An OSError names it."""
    partial = path.with_name(f".{path.name}.partial")
    try:
        with naming(path):
            with partial.open("wb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def make_folder(path: Path) -> None:
    try:
        path.mkdir(parents=True, exist_ok=True)
    except (FileExistsError, NotADirectoryError):
        raise InputError(f"{path}: a file is in the way of this folder. Choose another --out.") from None


def checksum_of(path: Path) -> str:
    with path.open("rb") as file:
        return file_digest(file, sha256).hexdigest()


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Makes the folder, and keeps other runs out of it. The system frees the lock of a run that is killed."""
    make_folder(folder)
    with naming(folder):
        file = (folder / LOCK).open("ab")
    with file:
        try:  # not with filelock, whose import would take a tenth of `predict` on one photo
            if sys.platform == "win32":
                import msvcrt

                msvcrt.locking(file.fileno(), msvcrt.LK_NBLCK, 1)
            else:
                import fcntl

                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except (BlockingIOError, PermissionError):
            remedy = "Wait for that one, or choose another folder."
            raise InputError(f"{folder}: another run is using it. {remedy}") from None
        yield


@contextmanager
def naming(path: Path) -> Iterator[None]:
    """A full disk's error names no file, and others would name a hidden one."""
    try:
        yield
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from error
