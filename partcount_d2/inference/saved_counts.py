"""Each photo's result, kept as soon as it is counted, so that a later run need not count it again."""

import os
from dataclasses import dataclass, field, replace
from hashlib import sha256
from pathlib import Path
from typing import Any
from zlib import crc32

import numpy as np
from msgspec import msgpack

from ..labels.model import Object, Photo

_FOLDER = ".partcount-counted"
_KEY_LENGTH, _CHECK_BYTES = 32, 4


@dataclass
class Saved:
    width: int
    height: int
    exhaustive: bool
    objects: list[Object]
    pictures: dict[str, str] = field(default_factory=dict)  # checksums by name

    def applied_to(self, photo: Photo) -> Photo:
        return replace(photo, width=self.width, height=self.height, exhaustive=self.exhaustive, objects=self.objects)


class SavedCounts:
    """A file for each photo, named by a key of everything that its result depends on."""

    def __init__(self, out: Path, settings: str) -> None:
        """`settings` stands for the model and the options."""
        self._folder, self._settings = out / _FOLDER, settings
        self._folder.mkdir(exist_ok=True)
        self._in_use: set[str] = set()

    def key(self, path: Path, given: Photo | None) -> str | None:
        """None for a photo that cannot be found. Ask before it is read, so that a change meanwhile shows next time."""
        try:
            stat = path.stat()
        except OSError:
            return None
        # Copying and EXIF tools can keep a file's size and its time of writing, but not its ctime.
        file = str(path), os.path.realpath(path), stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns
        labels = given and msgpack.encode(saved_of(given), enc_hook=_packed)
        key = sha256(ascii((self._settings, file, labels)).encode()).hexdigest()[:_KEY_LENGTH]
        self._in_use.add(key)
        return key

    def load(self, key: str) -> Saved | None:
        """None if it was never saved, or only in part."""
        try:
            content = (self._folder / key).read_bytes()
        except FileNotFoundError:
            return None
        if len(content) <= _CHECK_BYTES or content[:_CHECK_BYTES] != _check(content[_CHECK_BYTES:]):
            return None
        return msgpack.decode(content[_CHECK_BYTES:], type=Saved, dec_hook=_unpacked)

    def save(self, key: str, saved: Saved) -> None:
        content = msgpack.encode(saved, enc_hook=_packed)
        (self._folder / key).write_bytes(_check(content) + content)

    def drop_unused(self) -> None:
        for path in self._folder.iterdir():
            if path.name not in self._in_use and len(path.name) == _KEY_LENGTH:
                path.unlink()


def saved_of(photo: Photo) -> Saved:
    return Saved(photo.width, photo.height, photo.exhaustive, photo.objects)


def _check(content: bytes) -> bytes:
    return crc32(content).to_bytes(_CHECK_BYTES)


def _packed(value: np.ndarray | np.generic) -> Any:
    """Arrays keep their type, so that they round as they did."""
    return value.item() if isinstance(value, np.generic) else (value.dtype.str, value.shape, value.tobytes())


def _unpacked(_: type, value: Any) -> np.ndarray:
    dtype, shape, content = value
    return np.frombuffer(content, dtype).reshape(shape).copy()
