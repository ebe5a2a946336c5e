"""The text, JSON or XML in a file that a user gives us."""

import json
import locale
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from .errors import InputError


def read_bytes(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error


def read_text(path: Path) -> str:
    """A byte order mark decides. Without one, Excel and Notepad write the computer's own code page."""
    from bs4 import UnicodeDammit

    return (
        UnicodeDammit(
            read_bytes(path) or b"\n", user_encodings=["utf-8", locale.getencoding(), "cp1252"]
        ).unicode_markup
        or ""
    )


def read_json(path: Path) -> Any:
    try:
        return json.loads(read_text(path))
    except (json.JSONDecodeError, RecursionError) as error:
        raise InputError(f"{path}: not valid JSON: {error}") from error


def read_xml(path: Path) -> ElementTree.Element:
    """ElementTree fetches nothing, but it would expand entities that the file declares."""
    text = read_text(path)
    if "<!ENTITY" in text:
        raise InputError(f"{path}: declares XML entities, which no labelling tool writes. Export it again.")
    try:
        return ElementTree.fromstring(text.lstrip())
    except ElementTree.ParseError as error:
        raise InputError(f"{path}: not valid XML: {error}") from error
