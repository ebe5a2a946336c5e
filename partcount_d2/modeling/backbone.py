"""Feature pyramids with ImageNet weights: on any timm model, or on Detectron2's own ResNet."""

import re
from importlib.util import find_spec
from typing import Any

import torch
from detectron2.config import CfgNode
from detectron2.layers import ShapeSpec
from detectron2.modeling import BACKBONE_REGISTRY, FPN
from detectron2.modeling.backbone.fpn import LastLevelP6P7, build_retinanet_resnet_fpn_backbone

from ..errors import InputError


@BACKBONE_REGISTRY.register()
def build_timm_fpn_backbone(cfg: CfgNode, input_shape: ShapeSpec) -> FPN:
    _require_timm()
    from .timm_backbone import TimmBackbone

    settings, fpn = cfg.MODEL.TIMM, cfg.MODEL.FPN
    bottom_up = TimmBackbone(settings.NAME, fpn.IN_FEATURES, settings.PRETRAINED, settings.FREEZE_BN, **settings.ARGS)
    bottom_up.freeze(cfg.MODEL.BACKBONE.FREEZE_AT)
    bottom_up.steady_rare_channels(settings.BN_EPS)
    _check_normalisation(cfg, bottom_up.net.pretrained_cfg)
    top_block = LastLevelP6P7(fpn.OUT_CHANNELS, fpn.OUT_CHANNELS, "p5") if fpn.P6_P7 else None
    return FPN(bottom_up, fpn.IN_FEATURES, fpn.OUT_CHANNELS, fpn.NORM, top_block, fpn.FUSE_TYPE)


@BACKBONE_REGISTRY.register()
def build_imagenet_resnet_fpn_backbone(cfg: CfgNode, input_shape: ShapeSpec) -> FPN:
    """Detectron2's ResNet with P3-P7, and the weights of the timm ResNet of the same depth.

    MODEL.WEIGHTS cannot bring ImageNet weights: Detectron2 refuses to match one file to two backbones.
    """
    backbone = build_retinanet_resnet_fpn_backbone(cfg, input_shape)
    if cfg.MODEL.TIMM.PRETRAINED:
        if cfg.MODEL.RESNETS.STRIDE_IN_1X1:
            raise InputError("timm's ResNet weights need MODEL.RESNETS.STRIDE_IN_1X1: False")
        _require_timm()
        from .timm_backbone import create_model

        source = create_model(cfg.MODEL.TIMM.NAME, pretrained=True, num_classes=0)
        _check_normalisation(cfg, source.pretrained_cfg)
        weights = {_resnet_key(key): value for key, value in source.state_dict().items()}
        backbone.bottom_up.load_state_dict({key: weights[key] for key in backbone.bottom_up.state_dict()})
    return backbone


def _require_timm() -> None:
    """timm is an extra, since it would bring PyTorch to users who only count."""
    if find_spec("timm") is None:
        raise InputError("This backbone needs timm: pip install timm")


def _resnet_key(key: str) -> str:
    key = re.sub(r"^layer(\d)", lambda layer: f"res{int(layer[1]) + 1}", key)
    key = re.sub(r"bn(\d)", r"conv\1.norm", key)
    key = key.replace("downsample.0", "shortcut").replace("downsample.1", "shortcut.norm")
    return key if key.startswith("res") else f"stem.{key}"


def _check_normalisation(cfg: CfgNode, pretrained: Any) -> None:
    if not cfg.MODEL.TIMM.PRETRAINED:
        return
    mean, std = ([round(255 * value, 3) for value in pretrained[key]] for key in ("mean", "std"))
    given = torch.tensor([cfg.MODEL.PIXEL_MEAN, cfg.MODEL.PIXEL_STD]).float()
    if cfg.INPUT.FORMAT != "RGB" or not torch.allclose(given, torch.tensor([mean, std]).float(), atol=1):
        raise InputError(
            f"The weights of {cfg.MODEL.TIMM.NAME} need INPUT.FORMAT: RGB, "
            f"MODEL.PIXEL_MEAN: {mean} and MODEL.PIXEL_STD: {std}"
        )
