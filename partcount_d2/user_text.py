"""The text of a file that a user gives us."""

import locale
from pathlib import Path

from bs4 import UnicodeDammit

from .errors import InputError


def read_bytes(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error


def read_text(path: Path) -> str:
    """A byte order mark decides. Without one, Excel and Notepad write the computer's own code page."""
    encodings = ["utf-8", locale.getencoding(), "cp1252", "latin-1"]
    return UnicodeDammit(read_bytes(path) or b"\n", user_encodings=encodings).unicode_markup or ""
