"""What every counter provides, and their registry."""

from abc import ABC, abstractmethod
from typing import Any, ClassVar, NamedTuple

from detectron2.config import CfgNode
from detectron2.modeling import Backbone, build_backbone
from detectron2.utils.registry import Registry
from torch import Tensor, nn

from ...errors import InputError
from ..borrowed import NoBackbone, SharedBackbone

COUNTER_REGISTRY = Registry("COUNTER")


class CropTargets(NamedTuple):
    """The labels of N crops. Dots run from 0 to 1 across the crop, and are padded with NaN."""

    counts: Tensor  # (N,)
    parts: Tensor  # (N, P, 2) the object's own dots
    other_parts: Tensor  # (N, Q, 2) every other dot in the photo
    others_known: Tensor  # (N,) whether all other parts in the crop have a dot


class Counter(nn.Module, ABC):
    # The keys of what `forward` returns. A counter without "parts" can learn from counts alone.
    outputs: ClassVar[tuple[str, ...]]
    # The keys of what `losses` returns.
    loss_names: ClassVar[tuple[str, ...]]

    def __init__(self, backbone: Backbone, in_features: list[str]) -> None:
        super().__init__()
        self.backbone = backbone
        self.in_features = in_features
        self.in_channels = backbone.output_shape()[in_features[0]].channels

    @classmethod
    def from_config(cls, cfg: CfgNode, backbone: Backbone) -> dict[str, Any]:
        settings = cfg.MODEL.COUNTER
        return {"backbone": backbone, "in_features": settings.IN_FEATURES, "conv_dim": settings.CONV_DIM}

    def features(self, crops: Tensor) -> list[Tensor]:
        pyramid = self.backbone(crops)
        return [pyramid[name] for name in self.in_features]

    @abstractmethod
    def losses(self, crops: Tensor, targets: CropTargets) -> dict[str, Tensor]:
        """Named losses for normalised (N, 3, H, W) crops."""

    @abstractmethod
    def forward(self, crops: Tensor) -> dict[str, Tensor]:
        """`counts` (N,), and where known `variances` (N,), `parts` (N, K, 2) and `part_scores` (N, K).

        `parts` are candidates, best first; the predictor keeps as many as the count says.
        """


def build_counter(cfg: CfgNode, detectors_backbone: Backbone | None = None) -> Counter:
    return counter_class(cfg)(cfg, _backbone(cfg, detectors_backbone))


def _backbone(cfg: CfgNode, detectors: Backbone | None) -> Backbone:
    source, levels = cfg.MODEL.COUNTER.FEATURES, cfg.MODEL.COUNTER.IN_FEATURES
    if source == "own":
        # Backbone builders read MODEL.*, so they get a copy with the counter's nodes there.
        own = cfg.clone()
        own.defrost()
        for node in ("BACKBONE", "TIMM", "FPN"):
            own.MODEL[node] = own.MODEL.COUNTER[node]
        return build_backbone(own)
    if source not in ("shared", "detector") or detectors is None:
        raise InputError(f'MODEL.COUNTER.FEATURES is "own", or with a detector "shared" or "detector", not {source!r}')
    if cfg.MODEL.PARTCOUNT.TRAIN == "both" and cfg.SOLVER.DETECTOR_SHARE:
        raise InputError("A counter on the detector's backbone would spoil a finished one: set SOLVER.DETECTOR_SHARE 0")
    shapes = detectors.output_shape()
    if not set(levels) <= set(shapes) or (source == "detector" and len(levels) > 1):
        how_many = "one" if source == "detector" else "some"
        raise InputError(f"MODEL.COUNTER.IN_FEATURES must be {how_many} of the detector's levels {list(shapes)}")
    return SharedBackbone(detectors) if source == "shared" else NoBackbone(levels[0], shapes[levels[0]])


def counter_class(cfg: CfgNode) -> Any:
    if (name := cfg.MODEL.COUNTER.NAME) not in COUNTER_REGISTRY:
        raise InputError(f"MODEL.COUNTER.NAME is one of {', '.join(dict(COUNTER_REGISTRY))}, not {name!r}")
    return COUNTER_REGISTRY.get(name)
