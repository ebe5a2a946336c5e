"""From a dataset's record to the model's input, with the dots."""

import math
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
import torch
from detectron2.config import CfgNode, configurable
from detectron2.data import transforms as T
from detectron2.structures import Boxes, Instances

from ..inference.tiling import detector_scale
from ..labels.model import Object, Photo, boxes_of
from ..modeling.instances import padded
from .augmentation import MIN_SHOWN, RandomView, random_light
from .catalog import record_photo
from .pixels import PhotoCache, model_image


class PartCountMapper:
    """Like Detectron2's DatasetMapper, but photos keep their resolution and dots move with the boxes.

    `instances` has `gt_boxes`, `gt_classes`, `gt_counts` (NaN where not counted), `gt_dotted`, and
    `gt_parts` (N, P, 2), padded with NaN. They are there in evaluation too, for the counts on true boxes.
    """

    @configurable
    def __init__(
        self,
        is_train: bool,
        *,
        augmentations: Sequence[T.Augmentation | T.Transform] = (),
        image_format: str = "RGB",
        cache_mb: float = 0,
    ) -> None:
        self.is_train = is_train
        self.augmentations = T.AugmentationList(list(augmentations))
        self.image_format = image_format
        self._photos = PhotoCache(cache_mb)

    @classmethod
    def from_config(cls, cfg: CfgNode, is_train: bool = True) -> dict[str, Any]:
        arguments = {"is_train": is_train, "image_format": cfg.INPUT.FORMAT}
        if not is_train:
            return arguments
        sizes = cfg.MODEL.PARTCOUNT
        scale = partial(detector_scale, detector_size=sizes.DETECTOR_SIZE, tile_size=sizes.TILE_SIZE)
        augmentations = [RandomView(cfg.INPUT.WINDOW, cfg.INPUT.ZOOM, cfg.INPUT.ROTATION, cfg.INPUT.RANDOM_FLIP, scale)]
        if light := random_light(cfg):
            augmentations.append(light)
        return arguments | {"augmentations": augmentations, "cache_mb": cfg.DATALOADER.CACHE_MB}

    def __call__(self, record: dict[str, Any]) -> dict[str, Any]:
        photo = record_photo(record)
        view = T.AugInput(self._photos.read(photo), boxes=boxes_of(photo.objects))
        transforms = self.augmentations(view)
        size = view.image.shape[:2]
        objects, strays = photo.objects, photo.stray_parts
        if self.is_train:
            objects, strays = _in_view(photo, transforms, size)
        # The model sizes the detector's copy by the photo's height and width, so they follow a stock resize.
        resized = math.prod(step.new_w / step.w for step in transforms if isinstance(step, T.ResizeTransform))
        return {key: value for key, value in record.items() if key != "annotations"} | {
            "height": round(photo.height * resized) if self.is_train else photo.height,
            "width": round(photo.width * resized) if self.is_train else photo.width,
            "image": model_image(view.image, self.image_format),
            "instances": _instances(objects, size),
            "stray_parts": torch.tensor(strays, dtype=torch.float32),
            "exhaustive": photo.exhaustive,
        }


def _in_view(photo: Photo, transforms: T.Transform, size: tuple[int, int]) -> tuple[list[Object], np.ndarray]:
    """The objects and stray dots that the augmented image shows."""
    limit = np.array(size[::-1])

    def shown_dots(dots: np.ndarray) -> np.ndarray:
        dots = transforms.apply_coords(dots.astype(float))
        return dots[((dots >= 0) & (dots <= limit)).all(1)]

    whole = transforms.apply_box(boxes_of(photo.objects))
    boxes = whole.clip(0, np.tile(limit, 2))
    shares = (boxes[:, 2:] - boxes[:, :2]).prod(1) / (whole[:, 2:] - whole[:, :2]).prod(1).clip(1e-9)
    objects, strays = [], [shown_dots(photo.stray_parts)]
    for obj, (x1, y1, x2, y2), share in zip(photo.objects, boxes, shares, strict=True):
        parts = None if obj.parts is None else shown_dots(obj.parts)
        if share >= MIN_SHOWN:
            # A count without dots no longer holds for an object that the window cuts.
            count = len(parts) if parts is not None else obj.count if share > 0.97 else None
            objects.append(Object((x1, y1, x2, y2), obj.category, count, parts))
        elif parts is not None:
            strays.append(parts)
    return objects, np.concatenate(strays)


def _instances(objects: list[Object], size: tuple[int, int]) -> Instances:
    return Instances(
        size,
        gt_boxes=Boxes(torch.from_numpy(boxes_of(objects))),
        gt_classes=torch.tensor([obj.category for obj in objects], dtype=torch.int64),
        gt_counts=torch.tensor([np.nan if obj.count is None else float(obj.count) for obj in objects]),
        gt_dotted=torch.tensor([obj.parts is not None for obj in objects], dtype=torch.bool),
        gt_parts=padded([obj.parts for obj in objects], 2),
    )
