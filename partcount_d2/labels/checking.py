"""Compares labels with their photos, and draws them."""

from collections.abc import Callable, Iterable
from contextlib import nullcontext
from pathlib import Path

from ..errors import InputError
from ..inference.inputs import name_photos
from ..output_folder import OutputFolder
from ..own_files import overlay_name
from ..photos import photo_size, read_photo
from ..report.overlay import overlay_jpeg
from ..safe_files import locked
from .description import describe_doubts
from .doubts import DOUBTS_FILE, Doubt
from .model import Labels, Photo

_Named = tuple[str, Photo]
_Progress = Callable[[list[_Named]], Iterable[_Named]]


def check_photos(labels: Labels, out: Path | None, progress: _Progress) -> None:
    """Adds to the labels' doubts. `out` gets the drawings, and all the doubts in full."""
    if out and (out / "objects.csv").exists():
        raise InputError(f"{out} holds results of `predict`, whose overlays would be lost. Choose another --out.")
    with locked(out) if out else nullcontext():
        _check(labels, out, progress)


def _check(labels: Labels, out: Path | None, progress: _Progress) -> None:
    photos = [photo for photo in labels.photos if photo.path.is_file() and photo.width]
    names = list(map(overlay_name, name_photos([photo.path for photo in photos])))
    folder = OutputFolder(out, [*names, DOUBTS_FILE]) if out else None
    for name, photo in progress(list(zip(names, photos, strict=True))):
        try:
            pixels = read_photo(photo.path) if folder else None
            width, height = photo_size(photo.path) if pixels is None else pixels.shape[1::-1]
        except InputError as error:
            labels.doubts.add(Doubt.UNREADABLE_PHOTO, error)
            continue
        if (width, height) != (photo.width, photo.height):
            labels.doubts.add(Doubt.WRONG_SIZE, f"{photo.path} is {width}x{height}, not {photo.width}x{photo.height}")
        if folder and pixels is not None:
            folder.write(name, overlay_jpeg(pixels, photo.objects, photo.stray_parts))
    if folder:
        folder.write(DOUBTS_FILE, f"{describe_doubts(labels.doubts)}\n".encode(errors="backslashreplace"))
        folder.finish()
