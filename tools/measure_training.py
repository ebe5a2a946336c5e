#!/usr/bin/env python
"""Run `partcount train` with its default settings on four sets of labels, and score each model.

The grape cases need WGISD under $DETECTRON2_DATASETS. A model that is already in WORK is only scored.
"""

import os
import subprocess
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import partial
from pathlib import Path
from time import monotonic
from typing import Annotated
from xml.etree.ElementTree import Element, ElementTree, SubElement

import numpy as np
import typer
from messages import plain_errors

from partcount_d2.labels.coco import read_coco
from partcount_d2.labels.model import Category
from partcount_d2.labels.writing import write_coco
from partcount_d2.synthetic.bananas import BANANAS, render_bananas
from partcount_d2.synthetic.scenes import Renderer, write_scenes
from partcount_d2.synthetic.wheat import WHEAT, render_wheat

_WGISD = Path(os.getenv("DETECTRON2_DATASETS", "datasets")).absolute() / "wgisd"
_SEEDS = {"train": range(30), "val": range(1000, 1020), "test": range(2000, 2040)}


class Split(StrEnum):
    val = "val"
    test = "test"


@dataclass
class Case:
    minutes: int
    training_labels: Callable[[Path], Sequence[Path | str]]  # writes them in a folder, and gives the arguments
    scoring_labels: Callable[[Path, str], list[Path]]


def rendered(render: Renderer, category: Category, folder: Path, split: str = "train") -> list[Path]:
    path = folder / split / "labels.json"
    return [path if path.exists() else write_scenes(path.parent, render, _SEEDS[split], category)]


def ten_dotted_photos(folder: Path) -> list[Path]:
    labels, path = read_coco(_WGISD / "clusters_train.json"), folder / "ten.json"
    dotted = [photo for photo in labels.photos if photo.total_parts]
    chosen = np.random.default_rng(0).choice(len(dotted), 10, replace=False)
    if not path.exists():
        write_coco(replace(labels, photos=[dotted[index] for index in sorted(chosen)]), path)
    return [path]


def unlinked_cvat(folder: Path) -> list[Path | str]:
    """Plain boxes and loose dots, with no groups and no masks, as a first-time user of CVAT draws them."""
    root, path = Element("annotations"), folder / "clusters_train.xml"
    for photo in read_coco(_WGISD / "clusters_train.json").photos:
        image = SubElement(root, "image", name=photo.path.name, width=str(photo.width), height=str(photo.height))
        for obj in photo.objects:
            corners = dict(zip(("xtl", "ytl", "xbr", "ybr"), map(str, obj.box), strict=True))
            SubElement(image, "box", corners, label="cluster")
        for x, y in np.concatenate([*(obj.parts for obj in photo.objects if obj.parts is not None), photo.stray_parts]):
            SubElement(image, "points", label="berry", points=f"{x},{y}")
    folder.mkdir(parents=True, exist_ok=True)
    ElementTree(root).write(path)
    return [path, "--images", _WGISD / "images"]


def wgisd(folder: Path, split: str) -> list[Path]:
    return [_WGISD / f"{kind}_{split}.json" for kind in ("countable", "clusters")]


_wheat, _bananas = partial(rendered, render_wheat, WHEAT), partial(rendered, render_bananas, BANANAS)
_CASES = {
    "wheat": Case(10, _wheat, _wheat),
    "bananas": Case(10, _bananas, _bananas),
    "ten-photos": Case(15, ten_dotted_photos, wgisd),
    "cvat": Case(30, unlinked_cvat, wgisd),
}


def measure(
    work: Annotated[Path, typer.Argument(help="A folder for the labels and the models.")],
    cases: Annotated[list[str] | None, typer.Argument(help=f"Of {', '.join(_CASES)}. Default: all.")] = None,
    split: Annotated[Split, typer.Option(help="Choose on val; report on test.")] = Split.test,
) -> None:
    for name in cases or _CASES:
        case, folder = _CASES[name], work / name
        model = folder / "model"
        if not (model / "model.json").exists():
            labels, begun = case.training_labels(folder), monotonic()
            partcount("train", *labels, "--out", model, "--minutes", case.minutes)
            print(f"{name}: trained in {(monotonic() - begun) / 60:.1f} of {case.minutes} minutes")
        for path in case.scoring_labels(folder, split):
            print(f"\n{name}, scored on {path}", flush=True)
            partcount("evaluate", path, "--model", model)


def partcount(*arguments: object) -> None:
    subprocess.run([sys.executable, "-m", "partcount_d2", *map(str, arguments)], check=True)


if __name__ == "__main__":
    with plain_errors():
        typer.run(measure)
