"""The datasets that the configs name. Those on disk lie under $DETECTRON2_DATASETS."""

import os
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from detectron2.data import MetadataCatalog

from ..inference.inputs import find_photos
from ..labels.coco import read_coco
from ..labels.model import Category, Labels, Object, Photo
from ..photos import photo_size, read_photo
from ..synthetic.apples import APPLES, paint_apples
from ..synthetic.bananas import BANANAS, render_bananas
from ..synthetic.grapes import GRAPES, render_scene
from ..synthetic.plain import render_plain
from ..synthetic.scenes import Renderer, write_scenes
from ..synthetic.wheat import WHEAT, render_wheat
from .catalog import dataset_labels, register_labels, register_parts_dataset
from .mosaics import write_mosaics

_ROOT = Path(os.getenv("DETECTRON2_DATASETS", "datasets")).expanduser()
# The demo's seeds lie below all of these.
_SYNTHETIC: dict[str, tuple[Renderer, range, Category]] = {
    "synthetic_grapes_train": (render_scene, range(1000, 1060), GRAPES),
    "synthetic_grapes_val": (render_scene, range(2000, 2008), GRAPES),
    "synthetic_plain_train": (render_plain, range(3000, 3100), GRAPES),
    "synthetic_wheat_train": (render_wheat, range(1000, 1200), WHEAT),
    "synthetic_wheat_val": (render_wheat, range(2000, 2020), WHEAT),
    "synthetic_bananas_train": (render_bananas, range(1000, 1200), BANANAS),
    "synthetic_bananas_val": (render_bananas, range(2000, 2020), BANANAS),
}

_WGISD = {
    "credit": "Embrapa WGISD (T. Santos, L. de Souza, A. dos Santos and S. Avila, 2019); berry dots by Deng, "
    "Sichuan University, and by F. Khoroshevsky and S. Khoroshevsky",
    "licence": "CC BY-NC 4.0: non-commercial use only",
}
_ADD256 = {"credit": "Embrapa ADD 256 (T. Santos and L. Gebler, 2021)", "licence": _WGISD["licence"]}
_MINNEAPPLE = {
    "credit": "MinneApple (N. Häni, P. Roy and V. Isler, 2020)",
    "licence": "CC BY-NC-SA 3.0 US: non-commercial use only",
}


@cache
def _scratch() -> TemporaryDirectory[str]:
    """A folder that lasts as long as the process."""
    return TemporaryDirectory(prefix="partcount-")


@cache
def _synthetic(name: str) -> Labels:
    return read_coco(write_scenes(Path(_scratch().name) / name, *_SYNTHETIC[name]))


@cache
def _mosaics(name: str, json_file: Path, factor: float, columns: int = 1, rows: int = 1) -> Labels:
    return write_mosaics(read_coco(json_file), Path(_scratch().name) / name, factor, columns, rows)


def _register_mask_datasets(split: str) -> None:
    patches, clusters = _ROOT / "add256" / f"apples_{split}.json", _ROOT / "wgisd" / f"clusters_{split}.json"
    # Read as it stands: `partcount check` would take its overlapping apples for slips.
    register_labels(f"add256_{split}", cache(partial(read_coco, patches)))
    MetadataCatalog.get(f"add256_{split}").set(json_file=str(patches), image_root=str(patches.parent))
    register_parts_dataset(f"minneapple_{split}", _ROOT / "minneapple" / f"apples_{split}.json")
    # Frames of 1152x768, with apples of about MinneApple's size.
    frames, quarter = f"add256_frames_{split}", f"wgisd_quarter_{split}"
    register_labels(frames, partial(_mosaics, frames, patches, 1.5, 3, 2))
    register_labels(quarter, partial(_mosaics, quarter, clusters, 0.25))
    for name, terms in {f"add256_{split}": _ADD256, frames: _ADD256, quarter: _WGISD}.items():
        MetadataCatalog.get(name).set(**terms)
    MetadataCatalog.get(f"minneapple_{split}").set(**_MINNEAPPLE)


@cache
def _painted_apples() -> Labels:
    frames = dataset_labels("add256_frames_train").photos

    def render(number: int) -> tuple[np.ndarray, list[Object]]:
        return paint_apples(number, read_photo(frames[number].path), frames[number].objects)

    return read_coco(write_scenes(Path(_scratch().name) / "painted", render, range(len(frames)), APPLES))


def _without_grapes(name: str) -> Labels:
    return Labels([GRAPES], [replace(photo, objects=[]) for photo in dataset_labels(name).photos])


def _orchards_without_grapes() -> Labels:
    """The other unlabelled frames are of other trees, and are left for the benchmark."""
    folder = _ROOT / "minneapple"
    paths = find_photos([folder / "images", *sorted(folder.glob("unlabelled/dataset1_*"))]).values()
    return Labels([GRAPES], [Photo(path, *photo_size(path), id=number) for number, path in enumerate(paths)])


def _register_all() -> None:
    for kind in ("clusters", "countable"):
        for split in ("train", "val", "test"):
            register_parts_dataset(f"wgisd_{kind}_{split}", _ROOT / "wgisd" / f"{kind}_{split}.json")
            MetadataCatalog.get(f"wgisd_{kind}_{split}").set(thing_classes=[GRAPES.name], **_WGISD)
    for split in ("train", "val", "test"):
        _register_mask_datasets(split)
    for name in _SYNTHETIC:
        register_labels(name, partial(_synthetic, name))
        MetadataCatalog.get(name).set(credit="Synthetic scenes, rendered by partcount")
    register_labels("add256_painted_train", _painted_apples)
    credit = f"{_ADD256['credit']}, with synthetic apples painted in by partcount"
    MetadataCatalog.get("add256_painted_train").set(**_ADD256 | {"credit": credit})
    for kind in ("", "_frames"):
        register_labels(f"add256_no_grapes{kind}_train", cache(partial(_without_grapes, f"add256{kind}_train")))
        MetadataCatalog.get(f"add256_no_grapes{kind}_train").set(**_ADD256)
    register_labels("minneapple_no_grapes_train", _orchards_without_grapes)
    MetadataCatalog.get("minneapple_no_grapes_train").set(**_MINNEAPPLE)


_register_all()
