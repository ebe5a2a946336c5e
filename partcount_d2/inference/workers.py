"""Who does the photos' tasks. Here, this machine's cores; `cluster.py` has the other kind."""

import os
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from importlib import import_module
from os import PathLike
from pathlib import Path
from typing import Protocol

from ..photos import read_photo
from .photo_task import Done, Task, run_task
from .predictor import Predictor

# Each photo under way holds its pixels and the networks' buffers. More cores go to threads within the photos.
_MAX_PHOTOS_AT_ONCE = 8


@dataclass(frozen=True)
class ModelChoice:
    model: str | PathLike[str]
    min_score: float | None
    device: str
    tile: int | None

    def load(self, threads: int) -> Predictor:
        return Predictor(self.model, self.min_score, self.device, threads, self.tile)


class Workers(Protocol):
    predictor: Predictor

    def submit(self, task: Task) -> Future[Done]: ...

    def capacity(self) -> int:
        """How many tasks they can do at once."""


class _Threads:
    def __init__(self, choice: ModelChoice, photos: list[Path]) -> None:
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
        self._size = min(cores, len(photos), _MAX_PHOTOS_AT_ONCE)
        self.pool = ThreadPoolExecutor(self._size)
        # Loading the networks takes one core only, and a run on one photo is mostly that.
        self.pool.submit(import_module, "cv2")
        self._read_ahead = self.pool.submit(read_photo, photos[0]) if len(photos) == 1 else None
        # ONNX Runtime counts the calling thread as one of its own, and all callers share the rest.
        self.predictor = choice.load(threads=cores - self._size + 1)

    def submit(self, task: Task) -> Future[Done]:
        ahead = self._read_ahead
        return self.pool.submit(
            run_task, self.predictor, task, None if not ahead or ahead.exception() else ahead.result()
        )

    def capacity(self) -> int:
        return self._size


@contextmanager
def local_workers(choice: ModelChoice, photos: list[Path]) -> Iterator[Workers]:
    threads = _Threads(choice, photos)
    try:
        yield threads
    finally:
        threads.pool.shutdown(cancel_futures=True)
