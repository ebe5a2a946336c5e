"""COCO JSON from any tool: ours, plain boxes and outlines, or keypoints."""

from pathlib import Path
from typing import Any

from ..coco import CocoAnnotation, CocoMask, parse_coco
from ..doubts import Doubt, Doubts
from ..markup import STRAY_LABEL, Document, Markup, Shape, labelled_keypoints, rectangle, stated_count
from ..model import Category, Outline
from ..outlines import compressed


def recognises(content: Any) -> bool:
    return isinstance(content, dict) and "images" in content and bool({"annotations", "categories"} & content.keys())


def read(path: Path, content: Any, doubts: Doubts) -> Document:
    file = parse_coco(path, content)
    names = {category.id: category.name for category in file.categories}
    markups = {}
    for image in file.images:
        markups[image.id] = Markup(
            image.file_name,
            path,
            [Shape(STRAY_LABEL, dots=image.stray_parts)] if image.stray_parts else [],
            image.width or 0,
            image.height or 0,
            "" if image.group is None else str(image.group),
            image.exhaustive,
            image.id,
        )
    for index, annotation in enumerate(file.annotations):
        markup = markups[annotation.image_id]
        attributes = annotation.attributes if isinstance(annotation.attributes, dict) else {}
        if annotation.iscrowd and "occluded" not in attributes:  # CVAT means by it only "this is a mask"
            markup.exhaustive = False
            doubts.add(Doubt.CROWD, markup.name)
            continue
        try:
            markup.shapes.append(_shape(annotation, names[annotation.category_id], attributes))
        except ValueError as error:
            raise ValueError(f"annotations.{index}: {error}") from error
    # Roboflow lists the classes' supercategory as one more class.
    parents, used = (
        {c.supercategory for c in file.categories if c.supercategory != c.name},
        {a.category_id for a in file.annotations},
    )
    classes = [(c.id, Category(c.name, c.part)) for c in file.categories if c.id in used or c.name not in parents]
    return Document(list(markups.values()), classes)


def _shape(annotation: CocoAnnotation, label: str, attributes: dict[str, Any]) -> Shape:
    x, y, width, height = annotation.bbox
    keypoints = labelled_keypoints(annotation.keypoints or [])
    if keypoints and not (width and height):  # a point shape, as CVAT and Label Studio export one
        return Shape(label, dots=keypoints)
    shape = rectangle(label, x, y, x + width, y + height)
    shape.dots = keypoints or None if annotation.parts is None else annotation.parts
    shape.count = stated_count(attributes.get("count")) if annotation.count is None else annotation.count
    shape.score, shape.outline = annotation.score, _outline(annotation.segmentation)
    return shape


def _outline(segmentation: list[list[float]] | CocoMask | None) -> Outline | None:
    if isinstance(segmentation, CocoMask):
        height, width = segmentation.size
        return compressed(segmentation.counts, width, height)
    if any(len(polygon) % 2 for polygon in segmentation or []):
        raise ValueError("a polygon has an x without its y")
    return [polygon for polygon in segmentation or [] if len(polygon) >= 6] or None
