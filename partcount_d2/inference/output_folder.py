"""A folder of results. It replaces its own earlier files, and never anyone else's."""

import json
from collections.abc import Iterable
from hashlib import file_digest, sha256
from pathlib import Path

from ..errors import InputError

OVERLAYS = "overlays"
# The report's pictures are known by their names, so that they stay known wherever the report is copied.
REPORT_PICTURE = ".partcount.jpg"
# A line for each file written: its checksum and its name.
_LEDGER = ".partcount-written"


def pictures_folder(page: str) -> str:
    """Named as browsers name the folder of a saved page."""
    return f"{Path(page).stem}_files"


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
            self._require_replaceable(name)
        path.mkdir(parents=True, exist_ok=True)
        self._ledger.touch()

    def write(self, name: str, content: bytes | Iterable[bytes]) -> None:
        partial, checksum = _write_partial(self.path / name, [content] if isinstance(content, bytes) else content)
        try:
            self._require_replaceable(name)  # again: a long run leaves time for an edit
            # The ledger comes first, so that a killed run leaves no file that looks foreign.
            self._written[name] = _entry(name, checksum)
            with self._ledger.open("a") as ledger:
                ledger.write(f"{self._written[name]}\n")
            partial.replace(self.path / name)
        finally:
            partial.unlink(missing_ok=True)

    def finish(self, outdated: Iterable[str] = (OVERLAYS,)) -> None:
        """Remove what earlier runs wrote to these files and sub-folders, unless it was edited since."""
        superseded = set(map(json.dumps, self._written))
        for top in (self.path / name for name in outdated):
            for path in [*sorted(top.rglob("*"), reverse=True), top]:
                name = path.relative_to(self.path).as_posix()
                if name not in self._written and self._is_untouched(name):
                    path.unlink()
                    superseded.add(json.dumps(name))
                elif path.is_dir() and not path.is_symlink() and not any(path.iterdir()):
                    path.rmdir()
        kept = [entry for entry in self._earlier if entry.partition(" ")[2] not in superseded]
        lines = (f"{entry}\n".encode() for entry in [*sorted(kept), *self._written.values()])
        _write_partial(self._ledger, lines)[0].replace(self._ledger)

    def _require_replaceable(self, name: str) -> None:
        if (self.path / name).exists() and not self._is_untouched(name):
            raise InputError(
                f"{self.path / name} was edited, or not written by partcount, so it will not be replaced. "
                "Move it away, or choose another --out."
            )

    def _is_untouched(self, name: str) -> bool:
        if not (self.path / name).is_file():
            return False
        with (self.path / name).open("rb") as file:
            entry = _entry(name, file_digest(file, sha256).hexdigest())
        return entry in self._earlier or entry == self._written.get(name)


def _entry(name: str, checksum: str) -> str:
    return f"{checksum} {json.dumps(name)}"


def _write_partial(path: Path, chunks: Iterable[bytes]) -> tuple[Path, str]:
    """A hidden file beside `path`, ready to take its place, and its checksum."""
    path.parent.mkdir(parents=True, exist_ok=True)
    # Not `path`'s own name with more added: that may be as long as a name can be.
    partial = path.with_name(f".{sha256(json.dumps(path.name).encode()).hexdigest()[:16]}.partial")
    checksum = sha256()
    with partial.open("wb") as file:
        for chunk in chunks:
            file.write(chunk)
            checksum.update(chunk)
    return partial, checksum.hexdigest()
