"""Detection + Regression, or D+R (Khoroshevsky et al., 2021, section 2.2.2)."""

from itertools import zip_longest
from typing import Any

import torch
from detectron2.config import CfgNode, configurable
from detectron2.modeling import Backbone
from fvcore.nn.weight_init import c2_msra_fill
from torch import Tensor, nn
from torch.nn import functional as F

from ...errors import InputError
from .base import COUNTER_REGISTRY, Counter, CropTargets
from .dot_maps import find_peaks, gaussian_profiles, local_maximum


@COUNTER_REGISTRY.register()
class DRCounter(Counter):
    """A heat map of the parts; the count is linear in its number of peaks and in the features before it."""

    outputs = ("counts", "parts", "part_scores")
    loss_names = ("loss_map", "loss_intermediate_maps", "loss_count")

    @configurable
    def __init__(
        self, *, backbone: Backbone, in_features: list[str], conv_dim: int, sigmas: list[tuple[float, float]]
    ) -> None:
        super().__init__(backbone, in_features)
        if len(sigmas) not in (1, 5):
            raise InputError("MODEL.COUNTER.MAP_SIGMAS has five pairs, or one for the final map alone")
        self.sigmas = sigmas
        inputs = [self.in_channels, conv_dim, conv_dim, conv_dim]
        self.convs = nn.ModuleList(_feature_conv(channels, conv_dim) for channels in inputs)
        self.to_intermediate = nn.ModuleList(_map_conv(conv_dim, 1) for _ in sigmas[1:])
        self.to_final = _map_conv(conv_dim, 3)
        self.to_count = nn.Linear(1 + conv_dim, 1)
        # The count starts as the number of peaks.
        nn.init.zeros_(self.to_count.bias)
        nn.init.eye_(self.to_count.weight)

    @classmethod
    def from_config(cls, cfg: CfgNode, backbone: Backbone) -> dict[str, Any]:
        return super().from_config(cfg, backbone) | {"sigmas": cfg.MODEL.COUNTER.MAP_SIGMAS}

    def maps_and_counts(self, crops: Tensor) -> tuple[list[Tensor], Tensor]:
        """The (N, H, W) maps before their ReLU, the final one last, and the counts (N,)."""
        x, maps = self.features(crops)[0], []
        for conv, to_map in zip_longest(self.convs, self.to_intermediate):
            x = F.relu(conv(x))
            if to_map is not None:
                maps.append(to_map(x)[:, 0].float())
        maps.append(self.to_final(x)[:, 0].float())
        # The NMS is nearly a step, so a gradient through it would be noise that wrecks the map.
        peaks = smooth_nms(F.relu(maps[-1]).detach()).sum((1, 2))
        return maps, self.to_count(torch.cat([peaks[:, None], x.mean((2, 3))], dim=1))[:, 0].float()

    def losses(self, crops: Tensor, targets: CropTargets) -> dict[str, Tensor]:
        maps, counts = self.maps_and_counts(crops)
        errors = [
            map_loss(heat, heat_map(targets.parts, heat.shape[1:], sigma))
            for heat, sigma in zip(maps, self.sigmas, strict=True)
        ]
        return {
            "loss_map": errors[-1],
            "loss_intermediate_maps": torch.stack(errors)[:-1].sum(),
            "loss_count": F.l1_loss(counts, targets.counts),
        }

    def forward(self, crops: Tensor) -> dict[str, Tensor]:
        maps, counts = self.maps_and_counts(crops)
        heat = F.relu(maps[-1])
        return {"counts": counts, **find_peaks(heat, heat)}


def heat_map(dots: Tensor, size: torch.Size, sigma: tuple[float, float]) -> Tensor:
    """A Gaussian of height 1 per dot, merged by maximum: (N, H, W)."""
    along_y, along_x = gaussian_profiles(F.pad(dots, (0, 0, 0, 1), value=torch.nan), size, sigma)
    heat = torch.stack([(y[:, :, None] * x[:, None, :]).amax(0) for y, x in zip(along_y, along_x, strict=True)])
    return heat * (heat > 0.01)


def map_loss(before_relu: Tensor, target: Tensor) -> Tensor:
    # Where a part is, the ReLU is left out: a map that fell below zero could never come back.
    heat = torch.where(target > 0, before_relu, F.relu(before_relu))
    weights = torch.where(target > 0, 0.9, 0.1)
    return (weights * F.smooth_l1_loss(heat, target, reduction="none")).sum((1, 2)).mean()


def smooth_nms(heat: Tensor) -> Tensor:
    """Nearly 1 at each peak above 0.4 and nearly 0 elsewhere, so that the sum is a count."""
    present = torch.sigmoid(20 * (heat - 0.4))
    on_top = torch.exp(-100 * (local_maximum(heat) - heat))
    return torch.sigmoid(30 * (present * on_top - 0.5))


def _feature_conv(inputs: int, outputs: int) -> nn.Conv2d:
    conv = nn.Conv2d(inputs, outputs, 3, padding=1)
    c2_msra_fill(conv)
    return conv


def _map_conv(inputs: int, size: int) -> nn.Conv2d:
    """Starts as an even map, just above the ReLU's zero."""
    conv = nn.Conv2d(inputs, 1, size, padding=size // 2)
    nn.init.normal_(conv.weight, std=0.001)
    conv.bias = nn.Parameter(torch.tensor([0.1]))
    return conv
