"""A training photo at full resolution, and the smaller view of it that the detector learns from."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from detectron2.structures import Boxes, Instances
from torch import Tensor

from ..photos import rescale


@dataclass
class TrainingPhoto:
    pixels: Tensor  # (3, H, W)
    factor: float  # by which the detector's copy is scaled
    truth: Instances
    stray_parts: Tensor  # (S, 2)
    exhaustive: bool

    def detectors_copy(self) -> np.ndarray:
        return rescale(as_array(self.pixels), self.factor)


class View(NamedTuple):
    image: Tensor  # (3, H, W)
    truth: Instances
    exhaustive: bool


def detectors_view(photo: TrainingPhoto, device: torch.device) -> View:
    image = torch.tensor(photo.detectors_copy(), device=device).permute(2, 0, 1)
    boxes = Boxes(photo.truth.gt_boxes.tensor * photo.factor)
    truth = Instances(image.shape[1:], gt_boxes=boxes, gt_classes=photo.truth.gt_classes)
    return View(image, truth.to(device), photo.exhaustive)


def mixed(views: list[View], share: float) -> list[View]:
    """Blend this share of the views with their neighbour in the batch, where it has the same size."""

    def blend(view: View, other: View) -> View:
        if other is view or other.image.shape != view.image.shape or np.random.rand() >= share:
            return view
        image = view.image.float().lerp(other.image.float(), np.random.uniform(0.4, 0.6))
        return View(image, Instances.cat([view.truth, other.truth]), view.exhaustive and other.exhaustive)

    return list(map(blend, views, views[1:] + views[:1]))


def as_array(image: Tensor) -> np.ndarray:
    return np.ascontiguousarray(image.permute(1, 2, 0).to("cpu", torch.uint8).numpy())
