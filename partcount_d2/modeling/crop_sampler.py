"""Chooses the crops that a training step shows the counter, and gathers their labels."""

from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence
from torchvision.ops import box_iou

from .counters import CropTargets
from .counters.dot_maps import in_crop
from .crops import Cropper, jitter_boxes
from .training_photos import TrainingPhoto


@dataclass
class CropSampler:
    crops_per_batch: int
    jitter: float
    needs_dots: bool

    def __call__(
        self, cropper: Cropper, photos: list[TrainingPhoto], offers: list[tuple[Tensor, Tensor]]
    ) -> tuple[dict[int, Tensor], CropTargets] | None:
        """The boxes to crop, by the number of their photo, and their labels in that order.

        `offers` has, per photo, boxes (N, 4) and the index of each one's true object (N,).
        """
        usable = [
            (number, box, index)
            for number, (photo, (boxes, indices)) in enumerate(zip(photos, offers, strict=True))
            for box, index in zip(boxes, indices.tolist(), strict=True)
            if (photo.truth.gt_dotted if self.needs_dots else photo.truth.gt_counts.isfinite())[index]
        ]
        if not usable:
            return None
        # Repeats fill a short batch: their jitter differs, and one batch size keeps kernels cached.
        order = torch.randperm(len(usable)).repeat(self.crops_per_batch)[: self.crops_per_batch]
        chosen = [usable[place] for place in order.tolist()]

        to_crop, labels = {}, []
        for number, photo in enumerate(photos):
            if here := [(box, index) for owner, box, index in chosen if owner == number]:
                boxes = to_crop[number] = jitter_boxes(torch.stack([box for box, _ in here]), self.jitter)
                labels += [_labels(cropper, photo, b[None], i) for b, (_, i) in zip(boxes, here, strict=True)]
        counts, parts, others, known = zip(*labels, strict=True)
        return to_crop, CropTargets(torch.stack(counts), _pad(parts), _pad(others), torch.stack(known))


def _labels(cropper: Cropper, photo: TrainingPhoto, box: Tensor, index: int) -> tuple[Tensor, ...]:
    truth = photo.truth
    neighbours = torch.arange(len(truth)) != index
    others = torch.cat([truth.gt_parts[neighbours].flatten(0, 1), photo.stray_parts])
    own, others = (cropper.to_crop(dots[None], box) for dots in (truth.gt_parts[index], others))
    frame = cropper.to_photo(box.new_tensor([[[0, 0], [1, 1]]]), box).flatten(1)
    sees_undotted = box_iou(frame, truth.gt_boxes.tensor[~truth.gt_dotted]).any()
    return truth.gt_counts[index], own[in_crop(own)], others[in_crop(others)], ~sees_undotted & photo.exhaustive


def _pad(dots: tuple[Tensor, ...]) -> Tensor:
    return pad_sequence(list(dots), batch_first=True, padding_value=torch.nan)
