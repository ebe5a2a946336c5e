"""The text, JSON or XML in a file that a user gives us."""

import json
import locale
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from .errors import InputError

# Parsed, each takes some 20 times its size in memory. docs/formats.md states them.
MOST_LABEL_BYTES, MOST_TABLE_BYTES = 300_000_000, 100_000_000


def require_size(path: Path, size: int, most: int) -> None:
    if size > most:
        raise InputError(f"{path}: holds {size / 1e6:,.0f} MB, and the limit is {most / 1e6:,.0f} MB. Split it.")


def read_bytes(path: Path, most: int = MOST_LABEL_BYTES) -> bytes:
    try:
        require_size(path, path.stat().st_size, most)
        if not path.is_file():
            raise InputError(f"{path}: not a file")
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error


def read_text(path: Path, most: int = MOST_LABEL_BYTES) -> str:
    """A byte order mark decides. Without one, Excel and Notepad write the computer's own code page."""
    from bs4 import UnicodeDammit

    encodings = ["utf-8", locale.getencoding(), "cp1252"]
    return UnicodeDammit(read_bytes(path, most) or b"\n", user_encodings=encodings).unicode_markup or ""


def read_json(path: Path) -> Any:
    text = read_text(path)
    try:
        return json.loads(text)
    except RecursionError as error:
        raise InputError(f"{path}: nested far deeper than any label file") from error
    except ValueError as error:
        raise InputError(f"{path}: not valid JSON: {error}") from error


def refuse_entities(path: Path, xml: str) -> None:
    """ElementTree fetches nothing, but it would expand what the file declares, to any size."""
    if "<!ENTITY" in xml or "<!ATTLIST" in xml:
        raise InputError(
            f"{path}: declares XML entities or attributes, which partcount does not read. Export it again."
        )


def read_xml(path: Path) -> ElementTree.Element:
    text = read_text(path)
    refuse_entities(path, text)
    try:
        return ElementTree.fromstring(text.lstrip())
    except ElementTree.ParseError as error:
        raise InputError(f"{path}: not valid XML: {error}") from error
