#!/usr/bin/env python
"""Measure `partcount predict` on large photos and on many, and print the tables of docs/seasons.md.

Needs Linux and WGISD under $DETECTRON2_DATASETS. Times need an otherwise idle machine.
"""

import os
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

import numpy as np
import typer
from markdown_table import print_table
from messages import plain_errors
from PIL import Image

from partcount_d2.inference.predictor import Predictor
from partcount_d2.labels.coco import read_coco
from partcount_d2.labels.model import Object
from partcount_d2.photos import read_photo

_FRAME = (2048, 1365)

app = typer.Typer(add_completion=False)


@app.command()
def panoramas(split: str = "test") -> None:
    """Every eight photos of one size, joined, against the same photos alone."""
    predictor, paths = Predictor(), _frames(split)
    changes: dict[str, list[np.ndarray]] = {"side by side": [], "4 by 2": [], "stacked": []}
    for first in range(0, len(paths) - 7, 8):
        frames = list(map(read_photo, paths[first : first + 8]))
        alone = _totals([obj for frame in frames for obj in predictor(frame, "RGB")])
        for layout, columns in zip(changes, (8, 4, 1), strict=True):
            changes[layout].append(_totals(predictor(_joined(frames, columns), "RGB")) / alone - 1)
    rows = [["eight photos", "sets", "clusters", "berries"]]
    for layout, sets in changes.items():
        rows.append([layout, str(len(sets)), *(f"{min(x):+.1%} to {max(x):+.1%}" for x in zip(*sets, strict=True))])
    print_table(rows)


@app.command()
def large(suffix: str = ".jpg", mode: str = "RGB") -> None:
    """The peak memory for 100 megapixels, six photos by six, report included."""
    with TemporaryDirectory() as scratch:
        photo = Path(scratch, f"large{suffix}")
        with ProcessPoolExecutor(1) as process:  # a child's peak memory starts at its parent's
            process.submit(_write_large, photo, mode).result()
        (twin := photo.with_stem("twin")).symlink_to(photo)
        rows = [["photos of 100 megapixels", "seconds", "peak MB"]]
        runs: dict[str, list[str | Path]] = {
            "one": [photo],
            "two": [photo, twin],
            "one, `--tile 2048`": [photo, "--tile", "2048"],
        }
        for index, (name, arguments) in enumerate(runs.items()):
            rows.append([name, *_predict(*arguments, "--out", Path(scratch, str(index)))])
    print_table(rows)


@app.command()
def many(numbers: list[int], model: str = "grapes") -> None:
    """Time and peak memory for each number of photos, which are links to WGISD's."""
    rows = [["photos", "run", "seconds", "peak MB"]]
    for number in numbers:
        with TemporaryDirectory() as scratch:
            photos = Path(scratch, "photos")
            for index, path in enumerate(islice(cycle(_frames("test")), number)):
                link = photos / f"plot{index // 20}" / f"{index}.jpg"
                link.parent.mkdir(parents=True, exist_ok=True)
                link.symlink_to(path.resolve())
            runs = {"`--no-report`": ["bare", "--no-report"], "with the report": ["full"], "the same again": ["full"]}
            for name, (out, *options) in runs.items():
                figures = _predict(photos, "--model", model, "--out", Path(scratch, out), *options)
                rows.append([f"{number:,}", name, *figures])
    print_table(rows)


def _frames(split: str) -> list[Path]:
    labels = read_coco(Path(os.getenv("DETECTRON2_DATASETS", "datasets"), "wgisd", f"clusters_{split}.json"))
    return [photo.path for photo in labels.photos if (photo.width, photo.height) == _FRAME]


def _joined(frames: list[np.ndarray], columns: int) -> np.ndarray:
    return np.vstack([np.hstack(frames[first : first + columns]) for first in range(0, len(frames), columns)])


def _totals(objects: list[Object]) -> np.ndarray:
    return np.array([len(objects), sum(obj.count or 0 for obj in objects)])


def _write_large(path: Path, mode: str) -> None:
    Image.fromarray(_joined(list(map(read_photo, islice(cycle(_frames("test")), 36))), 6)).convert(mode).save(path)


def _predict(*arguments: str | Path) -> list[str]:
    """Seconds and peak megabytes. Linux reports kibibytes."""
    command, start = [sys.executable, "-m", "partcount_d2", "predict", *arguments], perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise subprocess.CalledProcessError(os.waitstatus_to_exitcode(status), command)
    return [f"{perf_counter() - start:.1f}", f"{usage.ru_maxrss * 1024 / 1e6:.0f}"]


if __name__ == "__main__":
    with plain_errors():
        app()
