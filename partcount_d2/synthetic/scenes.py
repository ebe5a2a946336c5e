"""Rendered scenes as a labelled set on disk."""

import json
from collections.abc import Callable, Iterable
from pathlib import Path

import numpy as np
from PIL import Image

from ..labels.model import Category, Labels, Object, Photo
from ..labels.to_coco import to_coco

Renderer = Callable[[int], tuple[np.ndarray, list[Object]]]


def write_scenes(folder: Path, render: Renderer, seeds: Iterable[int], category: Category) -> Path:
    """Write a photo per seed and their label file, and return that file's path."""
    folder.mkdir(parents=True, exist_ok=True)
    photos = []
    for seed in seeds:
        pixels, objects = render(seed)
        photos.append(Photo(folder / f"synthetic_{seed}.jpg", pixels.shape[1], pixels.shape[0], objects))
        Image.fromarray(pixels).save(photos[-1].path, quality=90)
    path = folder / "labels.json"
    path.write_text(json.dumps(to_coco(Labels([category], photos), folder, "Synthetic scenes")))
    return path
