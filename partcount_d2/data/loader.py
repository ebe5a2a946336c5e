"""The training loader: several datasets in set shares, with their photos that have no objects."""

from collections.abc import Iterable
from typing import Any

import torch
from detectron2.config import CfgNode
from detectron2.data import DatasetCatalog, build_detection_train_loader
from detectron2.data.samplers import RepeatFactorTrainingSampler

from ..errors import InputError
from ..labels.masks import require_masks
from ..modeling.counters.base import counter_class
from .catalog import dataset_labels
from .mapper import PartCountMapper
from .mask_mapper import MaskMapper


def build_train_loader(cfg: CfgNode, learning: str, mapper: PartCountMapper) -> Iterable[list[dict[str, Any]]]:
    """A loader for the half that is `learning`. The counter alone gets only the photos that can teach it."""
    names = cfg.DATASETS.TRAIN
    datasets = [DatasetCatalog.get(name) for name in names]
    key = "parts" if "parts" in counter_class(cfg).outputs else "count"
    counted = [[r for r in records if any(key in a or "parts" in a for a in r["annotations"])] for records in datasets]
    if learning != "detector" and not any(counted):
        raise InputError(
            f"No object in {', '.join(names)} has `{key}`, which {cfg.MODEL.COUNTER.NAME} learns from. "
            "MSRCounter needs only `count`; MODEL.PARTCOUNT.TRAIN detector needs only boxes."
        )
    if learning != "counter" and not any(r.get("exhaustive", True) for records in datasets for r in records):
        raise InputError(
            f"No photo in {', '.join(names)} is exhaustive, so the detector would never see background. Add photos "
            "in which every object is boxed, or set MODEL.PARTCOUNT.TRAIN counter and a detector in MODEL.WEIGHTS."
        )
    if learning == "counter":
        return _in_shares(cfg, counted, "COUNTER_SHARES", mapper)
    return _in_shares(cfg, datasets, "SHARES", mapper)


def build_mask_loader(cfg: CfgNode) -> Iterable[list[dict[str, Any]]]:
    for name in cfg.DATASETS.TRAIN:
        require_masks(dataset_labels(name), name)
    datasets = [DatasetCatalog.get(name) for name in cfg.DATASETS.TRAIN]
    return _in_shares(cfg, datasets, "SHARES", MaskMapper(cfg, is_train=True))


def _in_shares(
    cfg: CfgNode, datasets: list[list[dict[str, Any]]], shares_key: str, mapper: PartCountMapper | MaskMapper
) -> Iterable[list[dict[str, Any]]]:
    names = cfg.DATASETS.TRAIN
    shares = cfg.DATALOADER[shares_key] or [len(records) for records in datasets]
    if len(shares) != len(names):
        raise InputError(f"DATALOADER.{shares_key} needs a number for each of DATASETS.TRAIN {names}, or ()")

    weights = torch.tensor(
        [share / len(records) for share, records in zip(shares, datasets, strict=True) for _ in records]
    )
    if not weights.sum() > 0:
        raise InputError(f"DATALOADER.{shares_key} leaves no photo of {', '.join(names)} to train on")
    return build_detection_train_loader(
        cfg,
        mapper=mapper,
        dataset=[record for records in datasets for record in records],
        sampler=RepeatFactorTrainingSampler(weights / weights.mean()),
    )
