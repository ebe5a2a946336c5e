"""The folder that `predict` writes. It replaces its own earlier files, and never anyone else's."""

import json
from collections.abc import Iterable
from hashlib import sha256
from pathlib import Path

from ..errors import InputError

OVERLAYS = "overlays"
# A line for each file written: its name and its checksum.
_LEDGER = ".partcount-written"


def holds_overlays(folder: Path) -> bool:
    return folder.name == OVERLAYS and (folder.parent / _LEDGER).exists()


class OutputFolder:
    def __init__(self, path: Path, names: Iterable[str]) -> None:
        """Refuses at once if one of the files to come is there, and is not as partcount left it."""
        self.path = path
        self._ledger = path / _LEDGER
        self._earlier = set(self._ledger.read_text("ascii", "replace").splitlines() if self._ledger.exists() else [])
        self._written: dict[str, str] = {}
        for name in names:
            if (path / name).exists() and not self._is_untouched(name):
                raise InputError(
                    f"{path / name} was edited, or not written by partcount, so it will not be replaced. "
                    "Move it away, or choose another --out."
                )
        path.mkdir(parents=True, exist_ok=True)
        self._ledger.touch()

    def write(self, name: str, content: bytes) -> None:
        # The ledger comes first, so that a killed run leaves no file that looks foreign.
        self._written[name] = _entry(name, content)
        with self._ledger.open("a") as ledger:
            ledger.write(f"{self._written[name]}\n")
        _replace(self.path / name, content)

    def finish(self) -> None:
        """Remove the overlays of earlier runs, which the new tables no longer describe."""
        for path in (self.path / OVERLAYS).rglob("*.jpg"):
            name = path.relative_to(self.path).as_posix()
            if name not in self._written and self._is_untouched(name):
                path.unlink()
        _replace(self._ledger, "".join(f"{entry}\n" for entry in self._written.values()).encode())

    def _is_untouched(self, name: str) -> bool:
        path = self.path / name
        return path.is_file() and _entry(name, path.read_bytes()) in self._earlier


def _entry(name: str, content: bytes) -> str:
    return f"{sha256(content).hexdigest()} {json.dumps(name)}"


def _replace(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.partial")
    partial.write_bytes(content)
    partial.replace(path)
