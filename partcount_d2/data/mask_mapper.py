"""From a dataset's record to MaskProposer's input."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import torch
from detectron2.config import CfgNode, configurable
from detectron2.data import transforms as T
from detectron2.structures import Boxes, Instances

from ..inference.outline_settings import OutlineSettings
from ..labels.masks import LocalMask
from ..labels.model import Photo, boxes_of
from ..modeling.proposals.config import outline_settings
from ..photos import read_labelled_photo
from .augmentation import MIN_SHOWN, AffineTransform, RandomLight, RandomView, random_light
from .catalog import record_photo
from .pixels import PhotoCache, model_image

_BOX_MASK_SIDE = 48
_TILES_WITH_OBJECTS = 0.8


class MaskMapper:
    """In training, a random view of one enlarged tile. At test, the photo as it is: the model tiles it.

    `instances` has `gt_boxes` and `gt_box_masks` (N, 48, 48), each object's mask within its box, from 0 to 255.
    """

    @configurable
    def __init__(
        self,
        is_train: bool,
        *,
        settings: OutlineSettings,
        window: Sequence[int] = (),
        zoom: tuple[float, float] = (1.0, 1.0),
        rotation: float = 0.0,
        flip: str = "none",
        light: RandomLight | None = None,
        image_format: str = "RGB",
        cache_mb: float = 0,
    ) -> None:
        self.is_train, self.settings, self.image_format = is_train, settings, image_format
        self.window, self.zoom, self.rotation, self.flip, self.light = window, zoom, rotation, flip, light
        # Photos that the model shrinks are shrunk first, as a view's warp would alias.
        self._photos = PhotoCache(cache_mb, min(1, settings.enlarge))
        self._masks: dict[Path, list[LocalMask]] = {}

    @classmethod
    def from_config(cls, cfg: CfgNode, is_train: bool = True) -> dict[str, Any]:
        return {
            "is_train": is_train,
            "settings": outline_settings(cfg),
            "window": cfg.INPUT.WINDOW,
            "zoom": cfg.INPUT.ZOOM,
            "rotation": cfg.INPUT.ROTATION,
            "flip": cfg.INPUT.RANDOM_FLIP,
            "light": random_light(cfg),
            "image_format": cfg.INPUT.FORMAT,
            "cache_mb": cfg.DATALOADER.CACHE_MB,
        }

    def __call__(self, record: dict[str, Any]) -> dict[str, Any]:
        photo = record_photo(record)
        inputs = {key: value for key, value in record.items() if key != "annotations"}
        if self.is_train:
            pixels, inputs["instances"] = self._view(photo)
        else:
            pixels = read_labelled_photo(photo)
        return inputs | {"image": model_image(pixels, self.image_format), "exhaustive": photo.exhaustive}

    def _view(self, photo: Photo) -> tuple[np.ndarray, Instances]:
        pixels, masks = self._photos.read(photo), self._masks_of(photo)
        boxes = boxes_of(photo.objects)
        centres, tiles = (boxes[:, :2] + boxes[:, 2:]) / 2, self.settings.tiles((photo.width, photo.height))
        holds = ((centres >= tiles[:, None, :2]) & (centres < tiles[:, None, 2:])).all(2)
        wanted = holds.any() and np.random.rand() < _TILES_WITH_OBJECTS
        chosen = np.random.choice(np.flatnonzero(holds.any(1)) if wanted else len(tiles))
        tile = tiles[chosen]

        shrink, enlarge = np.divide(pixels.shape[1::-1], (photo.width, photo.height)), max(1.0, self.settings.enlarge)
        corner, end = np.floor(tile[:2] * shrink).astype(int), np.ceil(tile[2:] * shrink).astype(int)
        pixels = pixels[corner[1] : end[1], corner[0] : end[0]]
        # Half a pixel more, since the view rounds its size down.
        window = tuple((side + 0.5) / max(pixels.shape[:2]) for side in self.window)
        viewer = RandomView(window, (self.zoom[0] * enlarge, self.zoom[1] * enlarge), self.rotation, self.flip)
        view = viewer.get_transform(pixels, boxes[holds[chosen]] * np.tile(shrink, 2) - np.tile(corner, 2))
        light = self.light.get_transform(pixels) if self.light else T.NoOpTransform()
        from_photo = AffineTransform(
            np.column_stack([view.matrix[:, :2] * shrink, view.apply_coords(-corner)]), view.size
        )
        touching = np.flatnonzero(((boxes[:, 2:] > tile[:2]) & (boxes[:, :2] < tile[2:])).all(1))
        shown = [one for i in touching if (one := _in_view(masks[i], tile, from_photo))]
        return light.apply_image(view.apply_image(pixels)), Instances(
            view.size,
            gt_boxes=Boxes(torch.tensor([box for box, _ in shown])),
            gt_box_masks=torch.from_numpy(
                np.array([mask for _, mask in shown], np.uint8).reshape(-1, _BOX_MASK_SIDE, _BOX_MASK_SIDE)
            ),
        )

    def _masks_of(self, photo: Photo) -> list[LocalMask]:
        """At full size. They are kept only with their photo, which bounds their memory."""
        masks = self._masks.get(photo.path) or [
            LocalMask.of(obj.outline or [], photo.width, photo.height) for obj in photo.objects
        ]
        if photo in self._photos:
            self._masks[photo.path] = masks
        return masks


def _in_view(mask: LocalMask, tile: np.ndarray, view: AffineTransform) -> tuple[list[int], np.ndarray] | None:
    """The box of what the view shows of a mask, and the mask within that box."""
    x1, y1, x2, y2 = (tile - (mask.left, mask.top) * 2).clip(0)
    part, corner = mask.pixels[y1:y2, x1:x2], np.array([mask.left + x1, mask.top + y1])
    reach = view.apply_coords(corner + np.array([(0, 0), (0, 1), (1, 0), (1, 1)]) * part.shape[::-1])
    start, stop = np.floor(reach.min(0)).clip(0).astype(int), np.minimum(np.ceil(reach.max(0)), view.size[::-1])
    if not part.size or (stop <= start).any():
        return None
    linear, size = view.matrix[:, :2], (stop - start).astype(int)
    local = AffineTransform(np.column_stack([linear, view.apply_coords(corner) - start]), (size[1], size[0]))
    soft = local.apply_image(part * np.uint8(255))
    x, y, width, height = cv2.boundingRect(hard := soft >> 7)
    if not width or np.count_nonzero(hard) < MIN_SHOWN * mask.area * abs(np.linalg.det(linear)):
        return None
    left, top = np.add(start, (x, y)).tolist()
    within = cv2.resize(soft[y : y + height, x : x + width], (_BOX_MASK_SIDE, _BOX_MASK_SIDE))
    return [left, top, left + width, top + height], within
