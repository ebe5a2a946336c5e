"""Writes what `summarize` and `calibrate` make. Each replaces only its own earlier results, if they are unedited."""

from codecs import BOM_UTF8
from collections.abc import Mapping
from pathlib import Path

from ..errors import InputError
from ..output_folder import OutputFolder

# Two results of one kind start alike for this many bytes: a header row, or a first key.
_SAME_START = 24


def write_results(folder: Path, files: Mapping[str, bytes]) -> None:
    # OutputFolder alone would let a slip in --out replace another command's result, such as objects.csv.
    for name, content in files.items():
        if (folder / name).is_file():
            with (folder / name).open("rb") as file:
                earlier = file.read(len(BOM_UTF8) + _SAME_START)
            if not earlier.removeprefix(BOM_UTF8).startswith(content.removeprefix(BOM_UTF8)[:_SAME_START]):
                raise InputError(
                    f"{folder / name} is not as this command writes it, so it stays. Choose another --out."
                )
    output = OutputFolder(folder, files)
    for name, content in files.items():
        output.write(name, content)
