"""The work on one photo. It writes nothing, and is the same in a thread here and on a worker elsewhere."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from threading import Condition

import numpy as np

from ..errors import InputError
from ..labels.model import Photo
from ..own_files import overlay_name
from ..photos import photo_size, read_photo, require_labelled_size
from .predictor import Predictor
from .tables import PhotoResult

PAGE = "report.html"
_PIXELS_AT_ONCE = 100_000_000


@dataclass
class Task:
    name: str
    photo: Photo  # its path and group; with `counted`, all of it
    counted: bool = False  # an earlier run did that
    draw: bool = False
    in_boxes: bool = False
    given: Photo | None = None  # the labels that have those boxes


@dataclass
class Done:
    result: PhotoResult
    pictures: dict[str, bytes] = field(default_factory=dict)  # by their names in the output folder


class _PixelBudget:
    """Large photos take turns, so that memory does not grow with the cores."""

    def __init__(self, pixels: int) -> None:
        self._total = self._free = pixels
        self._change = Condition()

    @contextmanager
    def holding(self, pixels: int) -> Iterator[None]:
        pixels = min(pixels, self._total)
        with self._change:
            self._change.wait_for(lambda: self._free >= pixels)
            self._free -= pixels
        try:
            yield
        finally:
            with self._change:
                self._free += pixels
                self._change.notify_all()


_BUDGET = _PixelBudget(_PIXELS_AT_ONCE)


def run_task(predictor: Predictor, task: Task, pixels: np.ndarray | None = None) -> Done:
    """A photo that cannot be counted fails alone. `pixels` are the photo's, if it has been read."""
    path = task.photo.path
    try:
        width, height = photo_size(path)
        with _BUDGET.holding(width * height):
            return _count_and_draw(predictor, task, read_photo(path) if pixels is None else pixels)
    except InputError as error:
        cause = str(error).removeprefix(f"{path}: ")
    except MemoryError:
        cause = "too large for the memory that is free"
    return Done(PhotoResult(task.name, Photo(path, 0, 0, group=task.photo.group), f"{task.name}: {cause}"))


def _count_and_draw(predictor: Predictor, task: Task, pixels: np.ndarray) -> Done:
    if task.counted:
        photo = task.photo
    elif task.in_boxes:
        photo = _count_in_boxes(predictor, pixels, task.photo, task.given)
    else:
        photo = replace(task.photo, width=pixels.shape[1], height=pixels.shape[0], objects=predictor(pixels, "RGB"))
    done = Done(PhotoResult(task.name, photo, reused=task.counted))
    if task.draw:
        from ..report.overlay import overlay_jpeg
        from ..report.pictures import photo_files

        done.pictures = photo_files(PAGE, task.name, pixels, photo.objects)
        done.pictures[overlay_name(task.name)] = overlay_jpeg(pixels, photo.objects)
    return done


def _count_in_boxes(predictor: Predictor, pixels: np.ndarray, photo: Photo, labelled: Photo | None) -> Photo:
    """The objects keep the labels' order."""
    if labelled is None:
        raise InputError("not in the labels that --boxes names")
    photo = replace(photo, width=labelled.width, height=labelled.height, exhaustive=labelled.exhaustive)
    require_labelled_size(pixels, photo)
    return replace(photo, objects=predictor.count(pixels, labelled.objects, keep_all=True))
