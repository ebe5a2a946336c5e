"""The one photo reader. A photo is a (height, width, 3) uint8 RGB array, as a viewer shows it."""

from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import BinaryIO

import numpy as np
from PIL import ExifTags, Image, ImageOps, UnidentifiedImageError

from .errors import InputError
from .labels.model import Labels, Photo

PHOTO_SUFFIXES = {".jpg", ".jpeg", ".jfif", ".png", ".tif", ".tiff", ".webp", ".heic", ".heif", ".hif", ".bmp"}
_FORMATS = ("JPEG", "PNG", "TIFF", "WEBP", "BMP")
MAX_PIXELS, MAX_SIDE = 500_000_000, 200_000
_STRIP_PIXELS = 200_000

# Pillow's own limit would refuse the 200 megapixels that some phones take.
if Image.MAX_IMAGE_PIXELS is not None:
    Image.MAX_IMAGE_PIXELS = max(Image.MAX_IMAGE_PIXELS, MAX_PIXELS)


def read_photo(path: str | PathLike[str]) -> np.ndarray:
    with _opened(path) as image:
        return _pixels(_upright(image))


def photo_size(path: str | PathLike[str]) -> tuple[int, int]:
    """Width and height as a viewer shows the photo. Only the header is read."""
    with _opened(path) as image:
        # PNG's own getexif would decode the pixels, to look behind them. A TIFF's size is turned already.
        turned = image.format != "TIFF" and Image.Image.getexif(image).get(ExifTags.Base.Orientation) in (5, 6, 7, 8)
        return (image.height, image.width) if turned else image.size


def _upright(image: Image.Image) -> Image.Image:
    image.getexif()
    image.info.pop("exif", None)  # or Pillow writes the tags anew, and fails on any that a camera gave a wrong type
    ImageOps.exif_transpose(image, in_place=True)
    return image


@contextmanager
def _opened(path: str | PathLike[str]) -> Iterator[Image.Image]:
    try:
        # Given a path, Pillow maps an uncompressed TIFF into memory, and scrambles it if it is to be turned.
        with open(path, "rb") as file, _open(file) as image:
            if image.width * image.height > MAX_PIXELS or max(image.size) > MAX_SIDE:
                raise Image.DecompressionBombError
            yield image
    except UnidentifiedImageError:
        raise InputError(f"{path}: empty, cut short, or not a JPEG, PNG, TIFF, WebP, HEIC or BMP photo") from None
    except Image.DecompressionBombError:
        limits = f"{MAX_PIXELS // 10**6} megapixels, or {MAX_SIDE:,} px a side"
        raise InputError(f"{path}: over the limit of {limits}. Cut it into smaller photos.") from None
    except MemoryError:
        raise InputError(f"{path}: too large for the memory that is free") from None
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    except Exception as error:  # Pillow's decoders report damage with errors of many kinds
        damage = f"damaged or cut short, so copy it again ({str(error).strip()})"
        raise InputError(f"{path}: {getattr(error, 'strerror', None) or damage}") from error


def _open(file: BinaryIO) -> Image.Image:
    """By content, not by suffix: phones and mail programs put HEIC into files named .jpg."""
    try:
        return Image.open(file, formats=_FORMATS)
    except UnidentifiedImageError:
        from pillow_heif import register_heif_opener

        register_heif_opener()
        return Image.open(file, formats=["HEIF"])


def read_labelled_photo(photo: Photo) -> np.ndarray:
    pixels = read_photo(photo.path)
    require_labelled_size(pixels, photo)
    return pixels


def require_labelled_size(pixels: np.ndarray, photo: Photo) -> None:
    if pixels.shape[:2] != (photo.height, photo.width):
        raise InputError(
            f"{photo.path}: the photo is {pixels.shape[1]}x{pixels.shape[0]}, but its labels say "
            f"{photo.width}x{photo.height}. Was it resized or turned after labelling?"
        )


def require_photos(labels: Labels, source: str | Path) -> None:
    """Fail before the work starts, not in its middle. `source` names the labels in the message."""
    if not labels.photos:
        raise InputError(f"{source}: lists no photos")
    if missing := [photo.path for photo in labels.photos if not photo.path.is_file()]:
        raise InputError(
            f"{source}: {len(missing)} of its {len(labels.photos)} photos are missing, such as {missing[0]}. "
            "File names are relative to the label file, unless a folder of images is given."
        )


def from_pillow(image: Image.Image) -> np.ndarray:
    return _pixels(_upright(image.copy()))


def from_array(array: np.ndarray, channel_order: str | None) -> np.ndarray:
    order = str(channel_order).upper()
    if order not in ("RGB", "BGR"):
        raise InputError('Name the array\'s channel_order: "RGB" (Pillow, Matplotlib) or "BGR" (OpenCV)')
    if array.dtype != np.uint8 or array.ndim != 3 or array.shape[2] != 3 or not array.size:
        raise InputError(f"A photo is a uint8 array of shape (height, width, 3), not {array.dtype} {array.shape}")
    return np.ascontiguousarray(array if order == "RGB" else array[..., ::-1])


def _pixels(image: Image.Image) -> np.ndarray:
    """In strips, since each step of a conversion copies all that it is given."""
    pixels, rows = np.empty((image.height, image.width, 3), np.uint8), max(1, _STRIP_PIXELS // max(1, image.width))
    for top in range(0, image.height, rows):
        pixels[top : top + rows] = _rgb(image.crop((0, top, image.width, min(top + rows, image.height))))
    return pixels


def _rgb(image: Image.Image) -> np.ndarray:
    if image.mode in ("I", "F"):
        raise InputError("32-bit pixels have no known white level; save the photo with 8 or 16 bits")
    if image.mode.startswith("I;16"):  # Pillow's own conversion clips 16-bit grey to white.
        image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    elif image.has_transparency_data:
        # What lies under a fully transparent pixel was masked out, and no viewer shows it.
        rgba = np.asarray(image.convert("RGBA"))
        return np.where(rgba[..., 3:] > 0, rgba[..., :3], np.uint8(255))
    return np.asarray(image if image.mode == "RGB" else image.convert("RGB"))


def rescale(photo: np.ndarray, factor: float) -> np.ndarray:
    """Resize without aliasing. Halving first is several times as fast as one area resize."""
    import cv2  # late, so that `predict` can import it while the networks load

    height, width = (max(1, round(side * factor)) for side in photo.shape[:2])
    while photo.shape[0] >= 2 * height and photo.shape[1] >= 2 * width:
        photo = cv2.resize(photo, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    return cv2.resize(photo, (width, height), interpolation=cv2.INTER_LINEAR)
