"""The native label format: COCO JSON with `parts`, `count`, `exhaustive` and `stray_parts`."""

from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import BaseModel, FiniteFloat, NonNegativeInt, PositiveInt, ValidationError

from ..errors import InputError, first_problem
from ..user_text import read_json
from .model import Category, Labels, Object, Photo

_Id = int | str
_Dots = list[tuple[FiniteFloat, FiniteFloat]]


class CocoImage(BaseModel):
    id: _Id
    file_name: str
    width: NonNegativeInt | None = None
    height: NonNegativeInt | None = None
    group: str | int | None = None
    exhaustive: bool = True
    stray_parts: _Dots = []


class CocoCategory(BaseModel):
    id: _Id
    name: str
    part: str | None = None
    supercategory: str | None = None


class CocoMask(BaseModel):
    size: tuple[PositiveInt, PositiveInt]
    counts: str | list[NonNegativeInt]


class CocoAnnotation(BaseModel):
    image_id: _Id
    category_id: _Id
    bbox: tuple[FiniteFloat, FiniteFloat, FiniteFloat, FiniteFloat]
    parts: _Dots | None = None
    count: NonNegativeInt | None = None
    score: FiniteFloat = 1.0
    iscrowd: bool = False
    segmentation: list[list[FiniteFloat]] | CocoMask | None = None
    keypoints: list[FiniteFloat] | None = None
    attributes: Any = None  # from CVAT


class CocoFile(BaseModel):
    images: list[CocoImage]
    categories: list[CocoCategory]
    annotations: list[CocoAnnotation]


def parse_coco(path: Path, content: Any) -> CocoFile:
    """Checks the types, and that each id leads to one image or category."""
    try:
        file = CocoFile.model_validate(content)
    except ValidationError as error:
        raise InputError(f"{path}: not a COCO label file: {first_problem(error)}") from error
    images, categories = Counter(i.id for i in file.images), Counter(c.id for c in file.categories)
    for kind, ids in ("images", images), ("categories", categories):
        if twice := [key for key, times in ids.items() if times > 1]:
            raise InputError(f"{path}: two {kind} have the id {twice[0]!r}")
    for index, annotation in enumerate(file.annotations):
        if annotation.image_id not in images:
            raise InputError(f"{path}: annotations.{index}: no image has the id {annotation.image_id!r}")
        if annotation.category_id not in categories:
            raise InputError(f"{path}: annotations.{index}: no category has the id {annotation.category_id!r}")
    return file


def read_coco(path: Path) -> Labels:
    """Read a file that partcount wrote, just as it stands. Users' labels go through `reading.read_labels`."""
    file = parse_coco(path, read_json(path))
    categories = {category.id: index for index, category in enumerate(file.categories)}
    photos = {image.id: _photo(image, path.parent) for image in file.images}
    for index, annotation in enumerate(file.annotations):
        if min(annotation.bbox[2:]) <= 0:
            raise InputError(f"{path}: annotations.{index}.bbox.2 and .3 must be above 0")
        if annotation.iscrowd:
            raise InputError(
                f"{path}: annotations.{index} is a crowd, which has no one count. "
                'Remove it, and give its image "exhaustive": false.'
            )
        photos[annotation.image_id].objects.append(_object(annotation, categories[annotation.category_id]))
    return Labels([Category(c.name, c.part) for c in file.categories], list(photos.values()), list(categories))


def _photo(image: CocoImage, folder: Path) -> Photo:
    return Photo(
        folder / image.file_name.replace("\\", "/"),
        image.width or 0,
        image.height or 0,
        group="" if image.group is None else str(image.group),
        exhaustive=image.exhaustive,
        stray_parts=np.array(image.stray_parts).reshape(-1, 2),
        id=image.id,
    )


def _object(annotation: CocoAnnotation, category: int) -> Object:
    x, y, width, height = annotation.bbox
    obj = Object((x, y, x + width, y + height), category, annotation.count, score=annotation.score)
    outline = annotation.segmentation
    obj.outline = outline.model_dump(mode="json") if isinstance(outline, CocoMask) else outline or None
    if annotation.parts is not None:
        obj.count, obj.parts = len(annotation.parts), np.array(annotation.parts).reshape(-1, 2)
    return obj
