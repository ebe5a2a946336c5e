"""Label files as Detectron2 datasets."""

from collections.abc import Callable, Iterable
from functools import cache
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from detectron2.data import DatasetCatalog, MetadataCatalog
from detectron2.structures import BoxMode

from ..errors import InputError
from ..labels.model import Category, Labels, Object, Photo
from ..labels.options import NO_OPTIONS, LabelOptions
from ..labels.reading import read_labels
from ..photos import require_photos


def register_parts_dataset(
    name: str,
    labels: str | PathLike[str],
    images: str | PathLike[str] | None = None,
    *,
    dots: str | PathLike[str] | None = None,
    objects: str | Iterable[str] = (),
    parts: str | Iterable[str] = (),
    exhaustive: bool = True,
) -> None:
    """Register a label file or folder of any format that `partcount check` reads, with the same options.

    As with Detectron2's own datasets, the labels are read on first use, which also sets the
    metadata's `thing_classes` and `part_names`.
    """
    path = Path(labels)
    images_path, dots_path = (None if given is None else Path(given).absolute() for given in (images, dots))
    object_names, part_names = ([given] if isinstance(given, str) else list(given) for given in (objects, parts))
    options = LabelOptions(images_path, dots_path, object_names, part_names, exhaustive)
    register_labels(name, cache(lambda: read_labels(path, options)))
    MetadataCatalog.get(name).set(json_file=str(path), image_root=str(images or path.parent), label_options=options)


def register_named_files(names: Iterable[str], options: LabelOptions = NO_OPTIONS) -> None:
    """Let the path of a label file or folder stand for a dataset's name, so that a config alone can name new data."""
    for name in names:
        if name not in DatasetCatalog:
            if not Path(name).exists():
                raise InputError(f"{name!r} is neither a registered dataset nor a label file or folder")
            roles = {"objects": options.objects or (), "parts": options.parts or ()}
            register_parts_dataset(
                name, name, options.images, dots=options.dots, exhaustive=options.exhaustive, **roles
            )


def dataset_options(name: str) -> LabelOptions:
    """Those that read the dataset's `json_file` again, also if `register_coco_instances` registered it."""
    metadata = MetadataCatalog.get(name)
    return metadata.get("label_options") or LabelOptions(Path(metadata.image_root).absolute())


def register_labels(name: str, load: Callable[[], Labels]) -> None:
    def records() -> list[dict[str, Any]]:
        labels = load()
        MetadataCatalog.get(name).set(
            thing_classes=[category.name for category in labels.categories],
            thing_dataset_id_to_contiguous_id={key: index for index, key in enumerate(labels.category_ids)},
            part_names=[category.part for category in labels.categories],
        )
        return [_record(photo) for photo in labels.photos]

    DatasetCatalog.register(name, records)
    MetadataCatalog.get(name).set(evaluator_type="part_count")


def dataset_labels(name: str) -> Labels:
    """Any registered dataset as Labels."""
    records, metadata = DatasetCatalog.get(name), MetadataCatalog.get(name)
    names = metadata.get("thing_classes", [])
    parts = metadata.get("part_names", [None] * len(names))
    return Labels(list(map(Category, names, parts)), [record_photo(record) for record in records])


def check_datasets(names: list[str], num_classes: int) -> None:
    """Fail before a run starts if photos are missing, or if a class would mean different things."""
    for name in names:
        labels = dataset_labels(name)
        require_photos(labels, name)
        classes, first = [category.name for category in labels.categories], MetadataCatalog.get(names[0]).thing_classes
        if len(classes) != num_classes:
            raise InputError(f"{name} has the classes {classes}: set MODEL.RETINANET.NUM_CLASSES to {len(classes)}")
        if num_classes > 1 and classes != list(first):
            raise InputError(
                f"{name} has the classes {classes}, but {names[0]} has {first}. Names and order must agree."
            )


def record_photo(record: dict[str, Any]) -> Photo:
    return Photo(
        Path(record["file_name"]),
        record["width"],
        record["height"],
        [_object(annotation) for annotation in record.get("annotations", [])],
        record.get("group", ""),
        record.get("exhaustive", True),
        np.reshape(record.get("stray_parts", []), (-1, 2)),
        record.get("image_id"),
    )


def _object(annotation: dict[str, Any]) -> Object:
    box = BoxMode.convert(tuple(annotation["bbox"]), annotation["bbox_mode"], BoxMode.XYXY_ABS)
    obj = Object(box, annotation["category_id"], annotation.get("count"), outline=annotation.get("segmentation"))
    if "parts" in annotation:
        obj.count, obj.parts = len(annotation["parts"]), np.reshape(annotation["parts"], (-1, 2))
    return obj


def _record(photo: Photo) -> dict[str, Any]:
    annotations = []
    for obj in photo.objects:
        annotation = {"bbox": list(obj.box), "bbox_mode": BoxMode.XYXY_ABS, "category_id": obj.category}
        if obj.count is not None:
            annotation["count"] = obj.count
        if obj.parts is not None:
            annotation["parts"] = obj.parts.tolist()
        if obj.outline:
            annotation["segmentation"] = obj.outline
        annotations.append(annotation)
    return {
        "file_name": str(photo.path),
        "image_id": photo.id,
        "width": photo.width,
        "height": photo.height,
        "group": photo.group,
        "exhaustive": photo.exhaustive,
        "stray_parts": photo.stray_parts.tolist(),
        "annotations": annotations,
    }
