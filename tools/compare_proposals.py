#!/usr/bin/env python
"""Train, score and time the mask proposal systems, and print the table of docs/apples.md.

Work that is done is not repeated, so a run that was cut off goes on where it stopped.
"""

import argparse
import json
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from statistics import median
from time import process_time
from typing import Any

import cv2
import numpy as np
import torch
from markdown_table import print_table
from messages import plain_errors

from partcount_d2.data.catalog import dataset_labels
from partcount_d2.engine.loading import build_trained_model, read_saved_config
from partcount_d2.engine.run_record import TRAINED_CONFIG
from partcount_d2.engine.trainer import Trainer
from partcount_d2.inference.outlining import Candidates
from partcount_d2.photos import read_labelled_photo

ROOT = Path(__file__).resolve().parents[1]
FRAMES = "add256_frames_test"
# The config under configs/, the test set, and the paper's AR@100 as a multiple of AttentionMask's.
SYSTEMS = {
    "fastmask": ("proposals/fastmask.yaml", FRAMES, "0"),
    "attentionmask": ("proposals/attentionmask.yaml", FRAMES, "1"),
    "attentionmask_s4_s16": ("proposals/attentionmask_s4_s16.yaml", FRAMES, "1.28"),
    "tiled_fastmask": ("proposals/tiled_fastmask.yaml", FRAMES, "1.46"),
    "tiled_attentionmask": ("proposals/tiled_attentionmask.yaml", FRAMES, "1.71"),
    "apples": ("apples.yaml", FRAMES, ""),
    "wgisd_outlines": ("proposals/wgisd_outlines.yaml", "wgisd_quarter_test", ""),
}
WEIGHTS = "model_final.pth"
FIGURES, TIME = "figures.json", "time.json"
RECALLS = ("AR@10", "AR@100", "AR@100_XS", "AR@100_S", "AR@100_M")


def train(config: str, run: Path, options: list[str]) -> None:
    command = [ROOT / "tools/train_net.py", "--config-file", ROOT / "configs" / config, "--resume"]
    subprocess.run([sys.executable, *map(str, command), "OUTPUT_DIR", str(run), *options], check=True)


def score(run: Path, dataset: str) -> dict[str, Any]:
    cfg = read_saved_config(run / TRAINED_CONFIG)
    cfg.DATASETS.TEST, cfg.OUTPUT_DIR = [dataset], str(run)
    return {"steps": cfg.SOLVER.MAX_ITER, **Trainer.test(cfg, build_trained_model(cfg, run / WEIGHTS))}


def time_frames(run: Path) -> dict[str, float]:
    """From the pixels of a 1280x720 frame to its best 100 masks: PyTorch on one CPU thread, the median of three."""
    torch.set_num_threads(1)
    cv2.setNumThreads(1)
    cfg = read_saved_config(run / TRAINED_CONFIG)
    cfg.MODEL.DEVICE = "cpu"
    model, seconds = build_trained_model(cfg, run / WEIGHTS), []
    strip = np.hstack([read_labelled_photo(photo)[:720] for photo in dataset_labels(FRAMES).photos[:4]])
    for left in 0, 1280, 2560:
        start = process_time()
        Candidates(model, strip[:, left : left + 1280], model.min_score).proposals()
        seconds.append(process_time() - start)
        if seconds[-1] > 10:  # so slow that noise does not matter
            break
    return {"seconds": median(seconds)}


def once(path: Path, work: Callable[..., dict[str, Any]], *arguments: Any) -> None:
    if not path.exists():
        path.with_suffix(".partial").write_text(json.dumps(work(*arguments), indent=2))
        path.with_suffix(".partial").replace(path)


def table(out: Path) -> list[list[str]]:
    results = {
        name: json.loads((out / name / FIGURES).read_text()) for name in SYSTEMS if (out / name / FIGURES).exists()
    }
    base = results["attentionmask"]["proposals"]["AR@100"] if "attentionmask" in results else 0
    header = ["system", "steps", *RECALLS, "ratio", "the paper's ratio", "seconds"]
    rows = [header]
    for name, figures in results.items():
        recall, (_, dataset, paper), timed = figures["proposals"], SYSTEMS[name], out / name / TIME
        ratio = f"{recall['AR@100'] / base:.2f}" if base and dataset == FRAMES else ""
        seconds = f"{json.loads(timed.read_text())['seconds']:.2f}" if timed.exists() else ""
        rows.append([name, str(figures["steps"]), *(f"{recall[k] / 100:.3f}" for k in RECALLS), ratio, paper, seconds])
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", action="append", choices=SYSTEMS, help="one system; can be repeated")
    parser.add_argument("--out", type=Path, default=Path("output/proposals"), help="holds a run folder per system")
    parser.add_argument("--retime", action="store_true", help="measure the times again, as on a quiet machine")
    parser.add_argument("options", nargs="*", metavar="KEY VALUE", help="config overrides for the runs that train")
    args = parser.parse_args()
    for name in args.only or SYSTEMS:
        (config, dataset, _), run = SYSTEMS[name], args.out / name
        if not (run / WEIGHTS).exists() and not (run / FIGURES).exists():
            train(config, run, args.options)
        once(run / FIGURES, score, run, dataset)
        if args.retime and (run / WEIGHTS).exists():
            (run / TIME).unlink(missing_ok=True)
        if dataset == FRAMES:
            once(run / TIME, time_frames, run)
    print_table(table(args.out))


if __name__ == "__main__":
    with plain_errors():
        main()
