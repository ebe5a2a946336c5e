"""The native label format: COCO JSON with `parts`, `count`, `exhaustive` and `stray_parts`."""

import json
import os
from collections import Counter
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from pydantic import BaseModel, Field, FiniteFloat, NonNegativeInt, PositiveInt, ValidationError

from ..errors import InputError, first_problem
from .model import Category, Labels, Object, Photo

_Id = int | str
_Dots = list[tuple[FiniteFloat, FiniteFloat]]
_Side = Annotated[FiniteFloat, Field(gt=0)]


class _Image(BaseModel):
    id: _Id
    file_name: str
    width: PositiveInt
    height: PositiveInt
    group: str | int | None = None
    exhaustive: bool = True
    stray_parts: _Dots = []


class _Category(BaseModel):
    id: _Id
    name: str
    part: str | None = None


class _Annotation(BaseModel):
    image_id: _Id
    category_id: _Id
    bbox: tuple[FiniteFloat, FiniteFloat, _Side, _Side]
    parts: _Dots | None = None
    count: NonNegativeInt | None = None
    score: FiniteFloat = 1.0
    iscrowd: bool = False


class _File(BaseModel):
    images: list[_Image]
    categories: list[_Category]
    annotations: list[_Annotation]


def read_coco(path: Path, images: Path | None = None) -> Labels:
    """Read a label file. File names are relative to `images`, or else to the file's own folder."""
    try:
        file = _File.model_validate(json.loads(path.read_bytes()))
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
    except ValidationError as error:
        raise InputError(f"{path}: not a COCO label file: {first_problem(error)}") from error
    except ValueError as error:
        raise InputError(f"{path}: not valid JSON: {error}") from error

    for kind, ids in ("images", [i.id for i in file.images]), ("categories", [c.id for c in file.categories]):
        if twice := [key for key, times in Counter(ids).items() if times > 1]:
            raise InputError(f"{path}: two {kind} have the id {twice[0]!r}")
    categories = {category.id: index for index, category in enumerate(file.categories)}
    photos = {image.id: _photo(image, images or path.parent) for image in file.images}
    for index, annotation in enumerate(file.annotations):
        if annotation.image_id not in photos:
            raise InputError(f"{path}: annotations.{index}: no image has the id {annotation.image_id!r}")
        if annotation.category_id not in categories:
            raise InputError(f"{path}: annotations.{index}: no category has the id {annotation.category_id!r}")
        if annotation.iscrowd:
            raise InputError(
                f"{path}: annotations.{index} is a crowd, which has no one count. "
                'Remove it, and give its image "exhaustive": false.'
            )
        photos[annotation.image_id].objects.append(_object(annotation, categories[annotation.category_id]))
    return Labels([Category(c.name, c.part) for c in file.categories], list(photos.values()), list(categories))


def _photo(image: _Image, folder: Path) -> Photo:
    return Photo(
        folder / image.file_name.replace("\\", "/"),
        image.width,
        image.height,
        group="" if image.group is None else str(image.group),
        exhaustive=image.exhaustive,
        stray_parts=np.array(image.stray_parts).reshape(-1, 2),
        id=image.id,
    )


def _object(annotation: _Annotation, category: int) -> Object:
    x, y, width, height = annotation.bbox
    obj = Object((x, y, x + width, y + height), category, annotation.count, score=annotation.score)
    if annotation.parts is not None:
        obj.count, obj.parts = len(annotation.parts), np.array(annotation.parts).reshape(-1, 2)
    return obj


def to_coco(labels: Labels, folder: Path, description: str) -> dict[str, Any]:
    """The content of a label file that is to lie in `folder`."""
    images: list[dict[str, Any]] = []
    annotations: list[dict[str, Any]] = []
    for image_id, photo in enumerate(labels.photos, 1):
        image = {"id": image_id, "file_name": _file_name(photo.path, folder)}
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
    return annotation


def _rounded(values: Any) -> Any:
    return np.asarray(values, dtype=np.float64).round(1).tolist()


def _file_name(path: Path, folder: Path) -> str:
    # Links among the folders are resolved, as the system does when it follows "..".
    path, folder = path.parent.resolve() / path.name, folder.resolve()
    return Path(os.path.relpath(path, folder) if path.drive == folder.drive else path).as_posix()
