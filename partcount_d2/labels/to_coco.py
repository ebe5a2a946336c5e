"""Labels as COCO JSON. It stands apart from the reader, whose imports would slow the start of `predict`."""

import os
from pathlib import Path
from typing import Any

import numpy as np

from .model import Labels, Object


def to_coco(labels: Labels, folder: Path, description: str) -> dict[str, Any]:
    """The content of a label file that is to lie in `folder`."""
    images: list[dict[str, Any]] = []
    annotations: list[dict[str, Any]] = []
    for image_id, photo in enumerate(labels.photos, 1):
        image = {"id": image_id, "file_name": relative_name(photo.path, folder)}
        image |= {"width": photo.width, "height": photo.height, "group": photo.group}
        if not photo.exhaustive:
            image["exhaustive"] = False
        if len(photo.stray_parts):
            image["stray_parts"] = _rounded(photo.stray_parts)
        images.append(image)
        for obj in photo.objects:
            annotations.append({"id": len(annotations) + 1, "image_id": image_id, **_annotation(obj)})
    categories = [
        {"id": number, "name": category.name} | ({"part": category.part} if category.part else {})
        for number, category in enumerate(labels.categories, 1)
    ]
    return {
        "info": {"description": description},
        "categories": categories,
        "images": images,
        "annotations": annotations,
    }


def _annotation(obj: Object) -> dict[str, Any]:
    x1, y1, x2, y2 = obj.box
    annotation = {
        "category_id": obj.category + 1,
        "bbox": _rounded([x1, y1, x2 - x1, y2 - y1]),
        "area": _rounded((x2 - x1) * (y2 - y1)),
        "iscrowd": 0,
        "score": round(obj.score, 4),
    }
    if obj.count is not None:
        annotation["count"] = obj.count
    if obj.parts is not None:
        annotation["parts"] = _rounded(obj.parts)
    if obj.outline:
        annotation["segmentation"] = obj.outline if isinstance(obj.outline, dict) else list(map(_rounded, obj.outline))
    return annotation


def _rounded(values: Any) -> Any:
    return np.asarray(values, dtype=np.float64).round(1).tolist()


def relative_name(path: Path, folder: Path) -> str:
    # Links among the folders are resolved, as the system does when it follows "..".
    path, folder = path.parent.resolve() / path.name, folder.resolve()
    return Path(os.path.relpath(path, folder) if path.drive == folder.drive else path).as_posix()
