"""The datasets that the configs name. Those on disk lie under $DETECTRON2_DATASETS."""

import os
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory

from detectron2.data import MetadataCatalog

from ..labels.coco import read_coco
from ..labels.model import Labels
from ..synthetic.grapes import CATEGORY, write_scenes
from .catalog import register_labels, register_parts_dataset

_ROOT = Path(os.getenv("DETECTRON2_DATASETS", "datasets")).expanduser()
# The demo's seeds lie below all of these.
_SYNTHETIC_SEEDS = {"train": range(1000, 1060), "val": range(2000, 2008)}

_WGISD = {
    "credit": "Embrapa WGISD (T. Santos, L. de Souza, A. dos Santos and S. Avila, 2019); berry dots by Deng, "
    "Sichuan University, and by F. Khoroshevsky and S. Khoroshevsky",
    "licence": "CC BY-NC 4.0: non-commercial use only",
}
_ADD256 = {"credit": "Embrapa ADD 256 (T. Santos and L. Gebler, 2021)", "licence": _WGISD["licence"]}


@cache
def _scratch() -> TemporaryDirectory[str]:
    """A folder that lasts as long as the process."""
    return TemporaryDirectory(prefix="partcount-")


@cache
def _synthetic_grapes(split: str) -> Labels:
    return read_coco(write_scenes(Path(_scratch().name) / split, _SYNTHETIC_SEEDS[split]))


def _without_grapes(json_file: Path) -> Labels:
    return Labels([CATEGORY], [replace(photo, objects=[]) for photo in read_coco(json_file).photos])


def _register_all() -> None:
    for kind in ("clusters", "countable"):
        for split in ("train", "val", "test"):
            register_parts_dataset(f"wgisd_{kind}_{split}", _ROOT / "wgisd" / f"{kind}_{split}.json")
            MetadataCatalog.get(f"wgisd_{kind}_{split}").set(thing_classes=[CATEGORY.name], **_WGISD)
    for split in _SYNTHETIC_SEEDS:
        register_labels(f"synthetic_grapes_{split}", partial(_synthetic_grapes, split))
        MetadataCatalog.get(f"synthetic_grapes_{split}").set(credit="Synthetic scenes, rendered by partcount")
    register_labels("add256_no_grapes_train", partial(_without_grapes, _ROOT / "add256" / "apples_train.json"))
    MetadataCatalog.get("add256_no_grapes_train").set(**_ADD256)


_register_all()
