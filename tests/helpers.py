"""Small configs and inputs that several test files use."""

import csv
from pathlib import Path

import torch
from detectron2.config import get_cfg
from detectron2.data import DatasetCatalog
from detectron2.utils.env import seed_all_rng

from partcount_d2 import PartCountMapper, add_partcount_config

ROOT = Path(__file__).parents[1]
# Shrinks a light config to a network that needs no download and trains in seconds.
TINY = {
    "MODEL.DEVICE": "cpu",
    "MODEL.PARTCOUNT.DETECTOR_SIZE": 160,
    "MODEL.TIMM.NAME": "test_resnet",
    "MODEL.TIMM.PRETRAINED": False,
    "MODEL.BACKBONE.FREEZE_AT": 0,
    "MODEL.ANCHOR_GENERATOR.SIZES": [[24, 36], [56, 76], [104, 140]],
    "MODEL.FPN.OUT_CHANNELS": 24,
    "MODEL.COUNTER.TIMM.NAME": "test_resnet",
    "MODEL.COUNTER.TIMM.PRETRAINED": False,
    "MODEL.COUNTER.BACKBONE.FREEZE_AT": 0,
    "MODEL.COUNTER.FPN.OUT_CHANNELS": 24,
    "MODEL.COUNTER.CONV_DIM": 24,
    "MODEL.COUNTER.CROP_SIZE": (128, 80),
    "MODEL.COUNTER.CROPS_PER_BATCH": 6,
    "INPUT.WINDOW": (),
    "INPUT.ZOOM": (0.9, 1.1),
    "SOLVER.IMS_PER_BATCH": 3,
    "SOLVER.BASE_LR": 0.004,
    "SOLVER.MAX_ITER": 4,
    "TEST.EVAL_PERIOD": 0,
}


def as_list(overrides):
    return [item for pair in overrides.items() for item in pair]


def load_config(name, overrides):
    cfg = get_cfg()
    add_partcount_config(cfg)
    cfg.merge_from_file(str(ROOT / "configs" / f"{name}.yaml"))
    cfg.merge_from_list(as_list(overrides))
    seed_all_rng(0)
    return cfg


def tiny_config(name="light_density", overrides=None):
    """Its datasets are those of the `scenes` fixture."""
    datasets = {"DATASETS.TRAIN": ("scenes_train",), "DATASETS.TEST": ("scenes_val",)}
    return load_config(name, TINY | datasets | (overrides or {}))


def training_batch(cfg, change=lambda record: record):
    mapper = PartCountMapper(cfg, is_train=True)
    return [mapper(change(record)) for record in DatasetCatalog.get("scenes_train")[:2]]


def without(*keys):
    """A change for `training_batch` that takes keys out of each annotation."""

    def change(record):
        return record | {"annotations": [{k: a[k] for k in a if k not in keys} for a in record["annotations"]]}

    return change


def same_weights(first, second, prefix):
    return all(torch.equal(first[key], second[key]) for key in first if key.startswith(prefix))


def read_table(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))
