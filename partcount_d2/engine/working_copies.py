"""Smaller copies of large photos. A step's time, and the memory for decoded photos, grow with their pixels."""

from dataclasses import replace
from pathlib import Path

import numpy as np
from PIL import Image

from ..labels.model import Photo
from ..photos import read_labelled_photo, rescale

_WORTH_SHRINKING = 0.8


def working_copy(photo: Photo, scale: float, path: Path) -> Photo:
    """The photo at `scale`, saved as the JPEG `path`; or itself, if that saves little. A damaged photo fails here."""
    pixels = read_labelled_photo(photo)
    if scale > _WORTH_SHRINKING:
        return photo
    small = Image.fromarray(rescale(pixels, scale))
    small.save(path, quality=95, subsampling=0)
    x, y = factors = np.divide(small.size, (photo.width, photo.height))
    objects = [
        replace(
            obj,
            box=(obj.box[0] * x, obj.box[1] * y, obj.box[2] * x, obj.box[3] * y),
            parts=None if obj.parts is None else obj.parts * factors,
        )
        for obj in photo.objects
    ]
    strays = photo.stray_parts * factors
    return replace(photo, path=path, width=small.width, height=small.height, objects=objects, stray_parts=strays)
