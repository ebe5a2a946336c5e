"""The PyTorch model of a saved config and its weights. Neither file can run code."""

from os import PathLike
from pathlib import Path
from typing import Any

import torch
import yaml
from detectron2.config import CfgNode, get_cfg
from detectron2.modeling import build_model
from safetensors.torch import load_file

from ..config import add_partcount_config
from ..errors import InputError
from ..inference.model_folder import CONFIG, DEFAULT_MODEL, WEIGHTS, find_model, read_info, verified_checksums
from ..modeling import MaskProposer, PartCounter


def load_model(model: str | PathLike[str] = DEFAULT_MODEL, device: str | None = None) -> Any:
    """A model folder's PartCounter or MaskProposer in eval mode; by default on the GPU, if there is one."""
    folder = find_model(model)
    verified_checksums(folder, read_info(folder), WEIGHTS)
    cfg = read_saved_config(folder / CONFIG)
    if device is not None:
        if device != "cpu" and not (device.startswith("cuda") and torch.cuda.is_available()):
            raise InputError(f"There is no device {device!r} here. Use cpu, or cuda where PyTorch sees a GPU.")
        cfg.MODEL.DEVICE = device
    return build_trained_model(cfg, folder / WEIGHTS)


def read_saved_config(path: Path) -> CfgNode:
    """A full config that a run dumped, less what tied it to that run and its machine."""
    cfg = get_cfg()
    add_partcount_config(cfg)
    device = cfg.MODEL.DEVICE
    cfg.set_new_allowed(True)  # Detectron2's versions differ in their keys
    try:
        cfg.merge_from_other_cfg(CfgNode(yaml.safe_load(path.read_bytes())))
    except (yaml.YAMLError, ValueError, TypeError, AssertionError) as error:
        raise InputError(f"{path}: not a plain YAML config: {error}") from error
    if (name := cfg.MODEL.META_ARCHITECTURE) not in (PartCounter.__name__, MaskProposer.__name__):
        raise InputError(f"{path}: MODEL.META_ARCHITECTURE is {name}, not PartCounter or MaskProposer")
    cfg.MODEL.DEVICE, cfg.MODEL.WEIGHTS, cfg.OUTPUT_DIR = device, "", "output"
    cfg.MODEL.TIMM.PRETRAINED = cfg.MODEL.COUNTER.TIMM.PRETRAINED = False
    return cfg


def build_trained_model(cfg: CfgNode, weights: Path) -> Any:
    model = build_model(cfg)
    try:
        if weights.suffix == ".safetensors":
            model.load_state_dict(load_file(weights))
        else:
            model.load_state_dict(torch.load(weights, map_location="cpu", weights_only=True)["model"])
    except Exception as error:  # each loader has several kinds of its own
        raise InputError(f"{weights}: damaged, or not the weights of its config: {str(error)[:300]}") from error
    return model.eval()
