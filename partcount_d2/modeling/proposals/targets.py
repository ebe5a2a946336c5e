"""What each window should answer. Shapes do not depend on the labels, so a GPU never waits for the host."""

from math import inf

import torch
from detectron2.structures import Instances
from torch import Tensor
from torch.nn import functional as F
from torch.nn.utils.rnn import pad_sequence

from .windows import Windows

_POSITIVE_REACH = 1.25  # strides between the centres of a window and its object
_NEAR_MISS_REACH = 4.0


class Targets:
    """`positive`, `near_miss` and `attended` are booleans (images, places)."""

    def __init__(self, windows: Windows, truth: list[Instances], fit: tuple[float, float], open_ended: bool) -> None:
        self._windows, device = windows, windows.centres.device
        # An empty box pads the images to one number of objects, and at least one.
        nothing = torch.zeros(1, 4), torch.zeros(1, *truth[0].gt_box_masks.shape[1:], dtype=torch.uint8)
        self._boxes = pad_sequence([one.gt_boxes.tensor for one in truth] + [nothing[0]], True)[:-1].to(device)
        masks = pad_sequence([one.gt_box_masks for one in truth] + [nothing[1]], True)[:-1].to(device)
        self._masks = masks / 255

        corners, sides = self._boxes[:, :, None, :2], (self._boxes[..., 2:] - self._boxes[..., :2])[:, :, None]
        size = sides.amax(3) / windows.strides  # (images, objects, places), as are the next ones
        too_small, too_large = size < fit[0], size > fit[1]
        if open_ended:
            too_small, too_large = too_small & (windows.levels > 0), too_large & (windows.levels < windows.levels[-1])
        fits = (size > 0) & ~too_small & ~too_large
        distance = (corners + sides / 2 - windows.centres).norm(dim=3) / windows.strides

        nearest, self._owners = distance.masked_fill(~fits, inf).min(1)
        self.positive = nearest <= _POSITIVE_REACH
        grid = (windows.centres - corners) / sides.clamp(min=1e-3) * 2 - 1
        covered = _sample(self._masks.flatten(0, 1), grid.flatten(0, 1)[:, None]).view_as(fits) > 0.5
        self.attended = (covered & fits).any(1) | self.positive
        # Off centre, or centred on an object that belongs to the next level.
        wrong_level = (size > fit[0] / 2) & (size < 2 * fit[1]) & (distance <= _POSITIVE_REACH)
        self.near_miss = (self.attended | (nearest <= _NEAR_MISS_REACH) | wrong_level.any(1)) & ~self.positive

    def masks(self, images: Tensor, places: Tensor, side: int) -> Tensor:
        """(N, side, side): the share of each cell of positive windows that their object covers."""
        return _sample(self._masks[images, self._owners[images, places]], self._grid(images, places, side))

    def boxes(self, images: Tensor, places: Tensor, side: int) -> Tensor:
        """The same for their object's box."""
        return (self._grid(images, places, side).abs() <= 1).all(3).float()

    def _grid(self, images: Tensor, places: Tensor, side: int) -> Tensor:
        """The centres of the windows' cells, where the object's box runs from -1 to 1."""
        windows = self._windows.boxes(places)[:, None, None]
        boxes = self._boxes[images, self._owners[images, places]][:, None, None]
        steps = (torch.arange(side, device=places.device) + 0.5) / side
        cells = torch.stack(torch.meshgrid(steps, steps, indexing="xy"), 2)
        points = windows[..., :2] + cells * (windows[..., 2:] - windows[..., :2])
        return (points - boxes[..., :2]) / (boxes[..., 2:] - boxes[..., :2]).clamp(min=1e-3) * 2 - 1


def draw(weights: Tensor, number: int) -> tuple[Tensor, Tensor, Tensor]:
    """Up to `number` windows by their weights (images, places): images, places, and 1 for a draw or 0 for a filler."""
    keys = weights.flatten() / torch.empty(weights.numel(), device=weights.device).exponential_().clamp(min=1e-9)
    best, chosen = keys.topk(min(number, len(keys)))
    return chosen // weights.shape[1], chosen % weights.shape[1], (best > 0).float()


def _sample(masks: Tensor, grid: Tensor) -> Tensor:
    return F.grid_sample(masks[:, None], grid.clamp(-2, 2), align_corners=False)[:, 0]
