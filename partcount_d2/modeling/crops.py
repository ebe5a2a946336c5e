"""Cuts objects out of the full-resolution photo, and carries dots between the photo and the crops."""

import torch
from detectron2.layers import ROIAlign
from torch import Tensor, nn


class Cropper(nn.Module):
    """Boxes are (N, 4) and dots (N, P, 2), as x and y. In a crop, both run from 0 to 1."""

    def __init__(self, size: tuple[int, int], margin: float, stride: int = 1) -> None:
        """With a `stride` above 1 it cuts features of that stride, into the cells that a crop of `size` would have."""
        super().__init__()
        self.size, self.margin = size, margin
        cells = (size[0] // stride, size[1] // stride)
        self.roi_align = ROIAlign(cells, spatial_scale=1 / stride, sampling_ratio=1, aligned=True)

    def forward(self, source: Tensor, boxes: Tensor) -> Tensor:
        """(N, C, height, width) crops of a (C, H, W) photo or feature map. No gradient flows into the boxes."""
        corner, size = self._frames(boxes.detach())
        rois = torch.cat([torch.zeros_like(corner[:, :1]), corner, corner + size], dim=1)
        return self.roi_align(source.contiguous().float()[None], rois)

    def to_crop(self, dots: Tensor, boxes: Tensor) -> Tensor:
        corner, size = self._frames(boxes)
        return (dots - corner[:, None]) / size[:, None]

    def to_photo(self, dots: Tensor, boxes: Tensor) -> Tensor:
        corner, size = self._frames(boxes)
        return dots * size[:, None] + corner[:, None]

    def _frames(self, boxes: Tensor) -> tuple[Tensor, Tensor]:
        size = boxes[:, 2:] - boxes[:, :2]
        return boxes[:, :2] - self.margin * size, size * (1 + 2 * self.margin)


def jitter_boxes(boxes: Tensor, deviation: float) -> Tensor:
    """Shift each side at random, as a detector's errors do: mostly a little, now and then a lot."""
    size = (boxes[:, 2:] - boxes[:, :2]).repeat(1, 2)
    noise = torch.randn_like(boxes) * torch.randn_like(boxes) * deviation
    inward = boxes.new_tensor([1, 1, -1, -1])
    return boxes + inward * noise.clamp(-0.5, 0.3) * size
