"""Labelled photos resized and laid out side by side, to bring a dataset to another's size of frame and fruit."""

from itertools import count
from pathlib import Path

import numpy as np
from PIL import Image

from ..labels.masks import LocalMask
from ..labels.model import Labels, Object, Photo
from ..photos import read_labelled_photo, rescale


def write_mosaics(labels: Labels, folder: Path, factor: float, columns: int = 1, rows: int = 1) -> Labels:
    """From the photos in which every object has a mask, in their order. Those of one frame must be of one size."""
    folder.mkdir(parents=True, exist_ok=True)
    photos, frames = [photo for photo in labels.photos if all(obj.outline for obj in photo.objects)], []
    for number, first in zip(count(1), range(0, len(photos), columns * rows)):
        group = photos[first : first + columns * rows]
        patches = [rescale(read_labelled_photo(photo), factor) for photo in group]
        height, width = patches[0].shape[:2]
        frame = Photo(folder / f"{number}.jpg", columns * width, rows * height, id=number)
        pixels = np.zeros((frame.height, frame.width, 3), np.uint8)
        for place, (photo, patch) in enumerate(zip(group, patches, strict=True)):
            left, top = place % columns * width, place // columns * height
            pixels[top : top + height, left : left + width] = patch
            frame.objects += _moved(photo, factor, left, top, frame)
        Image.fromarray(pixels).save(frame.path, quality=95, subsampling=0)
        frames.append(frame)
    return Labels(labels.categories, frames, labels.category_ids)


def _moved(photo: Photo, factor: float, left: int, top: int, frame: Photo) -> list[Object]:
    objects = []
    for obj in photo.objects:
        mask = LocalMask.of(obj.outline or [], photo.width, photo.height)
        whole = np.zeros((photo.height, photo.width), np.float32)
        whole[mask.top :, mask.left :][: mask.pixels.shape[0], : mask.pixels.shape[1]] = mask.pixels
        objects.append(LocalMask(rescale(whole, factor) >= 0.5, left, top).to_object(frame.width, frame.height))
    return [obj for obj in objects if obj.outline]
