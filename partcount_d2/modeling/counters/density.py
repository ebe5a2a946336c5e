"""A counter for objects that touch: the density of all parts, times the chance that each is this object's."""

import torch
from detectron2.config import configurable
from detectron2.modeling import Backbone
from torch import Tensor, nn
from torch.nn import functional as F

from ...errors import InputError
from .base import COUNTER_REGISTRY, Counter, CropTargets
from .dot_maps import cell_centres, find_peaks, gaussian_profiles, in_crop, local_sum

_DOT_SIGMA = 0.6  # how far a dot may lie from its part's centre, in cells
_COUNT_LOSS_WEIGHT = 1.0
_NO_PART, _WHOLE_PART = 0.2, 0.6  # between these masses, a peak counts as a fraction of a part
_LEAST_ERROR = 0.02  # as a share of the count, where no part's owner is in doubt
_SMALL_COUNT = 10  # below this, errors weigh as if the count were this


@COUNTER_REGISTRY.register()
class DensityCounter(Counter):
    """Reads three pyramid levels. Parts are found on the finest; ownership needs the coarse ones' view."""

    outputs = ("counts", "variances", "parts", "part_scores")
    loss_names = ("loss_own_parts", "loss_other_parts", "loss_count")

    @configurable
    def __init__(self, *, backbone: Backbone, in_features: list[str], conv_dim: int) -> None:
        super().__init__(backbone, in_features)
        if len(in_features) != 3:
            raise InputError("DensityCounter needs three MODEL.COUNTER.IN_FEATURES in a row, such as [p2, p3, p4]")
        channels = self.in_channels
        self.coarse = nn.Sequential(
            _conv(channels + 2, channels), _conv(channels, channels, 2), _conv(channels, channels, 4)
        )
        self.middle = _conv(channels, conv_dim)
        self.fine = _conv(channels, conv_dim)
        self.to_maps = nn.Conv2d(conv_dim, 2, 1)
        self.to_ownership = nn.Conv2d(conv_dim, 1, 3, padding=1)
        nn.init.normal_(self.to_maps.weight, std=0.01)
        self.to_maps.bias = nn.Parameter(torch.tensor([-4.0, 1.0]))  # few parts, most of them its own

    def maps(self, crops: Tensor) -> tuple[Tensor, Tensor]:
        """Expected parts per cell, and the chance that a part there is the object's own: each (N, H, W)."""
        fine, middle, coarse = self.features(crops)
        middle = self.middle(middle + _doubled(self.coarse(_with_position(coarse))))
        maps = self.to_maps(self.fine(F.relu(fine))).float()
        ownership = maps[:, 1] + _doubled(self.to_ownership(middle))[:, 0]
        return F.softplus(maps[:, 0].clamp(min=-20)), ownership.clamp(-15, 15).sigmoid()

    def losses(self, crops: Tensor, targets: CropTargets) -> dict[str, Tensor]:
        density, ownership = self.maps(crops)
        own = density * ownership
        dots = targets.counts.sum().clamp(min=_SMALL_COUNT)
        others = poisson_loss(density * (1 - ownership), targets.other_parts) * targets.others_known
        errors = (own.sum((1, 2)) - targets.counts).abs() / targets.counts.clamp(min=_SMALL_COUNT)
        return {
            "loss_own_parts": poisson_loss(own, targets.parts).sum() / dots,
            "loss_other_parts": others.sum() / dots,
            "loss_count": _COUNT_LOSS_WEIGHT * errors.mean(),
        }

    def forward(self, crops: Tensor) -> dict[str, Tensor]:
        density, ownership = self.maps(crops)
        own = density * ownership
        peaks = find_peaks(density, local_sum(own))
        # The map's sum is off by a little at each part, and peaks miss parts that merge. Their mean beats both.
        whole_peaks = ((peaks["part_scores"] - _NO_PART) / (_WHOLE_PART - _NO_PART)).clamp(0, 1)
        counts = (own.sum((1, 2)) + whole_peaks.sum(1)) / 2
        # Doubtful parts lie together and change sides together, so their variance grows with the square too.
        doubt = (own * (1 - ownership)).sum((1, 2))
        return {"counts": counts, "variances": doubt + doubt**2 + (_LEAST_ERROR * counts) ** 2, **peaks}


def poisson_loss(density: Tensor, dots: Tensor) -> Tensor:
    """Negative log-likelihood (N,) of the dots, as a Poisson process of this density seen through jitter.

    Its minimum has mass 1 at each part, however large the parts are, so no target map needs a width.
    """
    along_y, along_x = gaussian_profiles(dots, density.shape[1:], (_DOT_SIGMA, _DOT_SIGMA))
    with torch.autocast(density.device.type, enabled=False):
        at_dots = (along_y @ density * along_x).sum(2)
    return density.sum((1, 2)) - ((at_dots + 1e-6).log() * in_crop(dots)).sum(1)


def _conv(inputs: int, outputs: int, dilation: int = 1) -> nn.Module:
    conv = nn.Conv2d(inputs, outputs, 3, padding=dilation, dilation=dilation, bias=False)
    return nn.Sequential(conv, nn.BatchNorm2d(outputs), nn.ReLU())


def _doubled(features: Tensor) -> Tensor:
    return F.interpolate(features, scale_factor=2.0, mode="bilinear")


def _with_position(features: Tensor) -> Tensor:
    """Add each cell's x and y. The box always lies at the same place in the crop, so they locate it."""
    zeros = torch.zeros_like(features[:, :1])
    x, y = cell_centres(features.shape[3], features), cell_centres(features.shape[2], features)
    return torch.cat([features, zeros + (4 * x - 2), zeros + (4 * y - 2)[:, None]], dim=1)
