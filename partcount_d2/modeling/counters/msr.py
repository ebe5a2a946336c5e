"""Multiple Scale Regression (Khoroshevsky et al., 2021, section 2.2.2)."""

import torch
from detectron2.config import configurable
from detectron2.modeling import Backbone
from torch import Tensor, nn

from .base import COUNTER_REGISTRY, Counter, CropTargets

# The head's unit. Outputs near 1 are reached in far fewer steps than outputs near 50.
_PARTS_PER_UNIT = 20.0


@COUNTER_REGISTRY.register()
class MSRCounter(Counter):
    """One head gives a count and a variance on each pyramid level. The lowest variance answers."""

    outputs = ("counts", "variances")
    loss_names = ("loss_count",)

    @configurable
    def __init__(self, *, backbone: Backbone, in_features: list[str], conv_dim: int) -> None:
        super().__init__(backbone, in_features)
        self.head = nn.Sequential(
            nn.Conv2d(self.in_channels, conv_dim, 3, padding=1),
            nn.ReLU(),
            nn.Conv2d(conv_dim, conv_dim, 3, padding=1),
            nn.ReLU(),
            nn.AdaptiveAvgPool2d(1),
            nn.Flatten(),
            nn.Linear(conv_dim, 128),
            nn.ReLU(),
            nn.Linear(128, 64),
            nn.ReLU(),
            nn.Linear(64, 2),
        )

    def per_level(self, crops: Tensor) -> tuple[Tensor, Tensor]:
        """Counts and log-variances, each (N, levels), in the head's unit."""
        outputs = torch.stack([self.head(feature) for feature in self.features(crops)], dim=1).float()
        return outputs[..., 0], outputs[..., 1]

    def losses(self, crops: Tensor, targets: CropTargets) -> dict[str, Tensor]:
        counts, log_variances = self.per_level(crops)
        errors = counts - targets.counts[:, None] / _PARTS_PER_UNIT
        return {"loss_count": (torch.exp(-log_variances) * errors**2 + log_variances).mean()}

    def forward(self, crops: Tensor) -> dict[str, Tensor]:
        counts, log_variances = self.per_level(crops)
        lowest, level = log_variances.min(1, keepdim=True)
        return {
            "counts": counts.gather(1, level)[:, 0] * _PARTS_PER_UNIT,
            "variances": lowest[:, 0].exp() * _PARTS_PER_UNIT**2,
        }
