"""A folder of results. It replaces its own earlier files, and never anyone else's."""

import json
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from hashlib import sha256
from pathlib import Path

from .errors import InputError
from .own_files import LEDGER, OVERLAYS, is_untouched, ledger_entry, read_ledger
from .safe_files import checksum_of, make_folder, naming, replace_file

_PARTIAL = ".partcount-partial"

Content = bytes | Iterable[bytes]


class OutputFolder:
    """A file is first staged, hidden beside its place. The earlier results stay as they are until `publish`."""

    def __init__(self, path: Path, names: Iterable[str]) -> None:
        """Refuses at once if one of the files to come is there, and is not as partcount left it."""
        self.path = path
        self._ledger = path / LEDGER
        self._known = read_ledger(self.path)
        self._staged: dict[str, str] = {}  # checksums by name
        self._current: dict[str, str] = {}
        for name in names:
            self._require_replaceable(name)
        make_folder(path)
        with naming(path):
            self._ledger.touch()

    def write(self, name: str, content: Content) -> None:
        try:
            self.stage(name, content)
            self.publish()
        finally:
            _partial(self.path / name).unlink(missing_ok=True)

    def stage(self, name: str, content: Content) -> str:
        """Returns the content's checksum."""
        self._staged[name] = _write_partial(self.path / name, content)
        return self._staged[name]

    def reuse(self, name: str, checksum: str) -> bool:
        """Take over a file that an earlier run staged or published, if it is still as it was."""
        for path, files in (self.path / name, self._current), (_partial(self.path / name), self._staged):
            if path.is_file() and checksum_of(path) == checksum:
                files[name] = checksum
                return True
        return False

    def publish(self) -> None:
        for name in self._staged:
            self._require_replaceable(name)  # again: a long run leaves time for an edit
        # The ledger comes first, so that a killed run leaves no file that looks foreign.
        entries = [ledger_entry(*staged) for staged in self._staged.items()]
        with naming(self._ledger), self._ledger.open("a") as ledger:
            ledger.write("".join(f"\n{entry}" for entry in entries))  # the last line may have been cut short
        self._known.update(entries)
        with ThreadPoolExecutor(1) as thread:  # which Ctrl-C cannot stop halfway
            thread.submit(self._move_staged).result()

    def finish(self, outdated: Iterable[str] = (OVERLAYS,)) -> None:
        """Remove what earlier runs wrote to these files and sub-folders, unless it was edited since."""
        superseded = set(map(json.dumps, self._current))
        for top in (self.path / name for name in outdated):
            _partial(top).unlink(missing_ok=True)
            for path in [*sorted(top.rglob("*"), reverse=True), top]:
                name = path.relative_to(self.path).as_posix()
                if path.name.endswith(_PARTIAL):
                    path.unlink()
                elif name not in self._current and is_untouched(self.path, name, self._known):
                    path.unlink()
                    superseded.add(json.dumps(name))
                elif path.is_dir() and not path.is_symlink() and not any(path.iterdir()):
                    path.rmdir()
        # Read again, since another command may have added to it meanwhile.
        kept = sorted(entry for entry in read_ledger(self.path) if entry.partition(" ")[2] not in superseded)
        entries = [*kept, *(ledger_entry(*current) for current in self._current.items())]
        replace_file(self._ledger, "\n".join(entries).encode())

    def _move_staged(self) -> None:
        for name in self._staged:
            with naming(self.path / name):
                _partial(self.path / name).replace(self.path / name)
        self._current |= self._staged
        self._staged.clear()

    def _require_replaceable(self, name: str) -> None:
        if (self.path / name).exists() and not is_untouched(self.path, name, self._known):
            raise InputError(
                f"{self.path / name} was edited, or not written by partcount, so it will not be replaced. "
                "Move it away, or choose another --out."
            )


def _partial(path: Path) -> Path:
    # Not `path`'s own name with more added: that may be as long as a name can be.
    return path.with_name(f".{sha256(json.dumps(path.name).encode()).hexdigest()[:16]}{_PARTIAL}")


def _write_partial(path: Path, content: Content) -> str:
    """Writes the hidden file that is to take `path`'s place, and returns its checksum."""
    make_folder(path.parent)
    checksum = sha256()
    with naming(path):
        try:
            with _partial(path).open("wb") as file:
                for chunk in [content] if isinstance(content, bytes) else content:
                    file.write(chunk)
                    checksum.update(chunk)
        except BaseException:
            _partial(path).unlink(missing_ok=True)
            raise
    return checksum.hexdigest()
