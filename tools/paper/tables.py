"""The rows of docs/paper.md."""

from math import isnan
from time import perf_counter
from typing import Any

import numpy as np
from detectron2.modeling import build_model
from scipy.stats import bootstrap

from partcount_d2.data.catalog import dataset_labels
from partcount_d2.inference.pipeline import count_parts, find_objects
from partcount_d2.metrics.counts import count_errors
from partcount_d2.photos import read_photo

from .runs import PHOTO_MEANS, VARIANTS, Run

Scores = dict[str, dict[str, Any]]
_TIMED_PHOTOS = 5


def variant_rows(scores: Scores) -> list[list[str]]:
    header = "variant|the paper|MRD, 1-FVU|found|precision|on true boxes|against D+R|part AP, strict"
    rows = [header.split("|")]
    for name, (title, papers) in VARIANTS.items():
        if name in scores:
            figures, errors = scores[name]["figures"], _relative_errors(scores[name]["on_true_boxes"])
            compared = "dr" in scores and name != "dr"
            against = _interval(errors - _relative_errors(scores["dr"]["on_true_boxes"])) if compared else ""
            boxes = [str(figures["count"]["objects"]), f"{figures['bbox']['precision']:.0f}"]
            dots = ", ".join(f"{ap:.0f}" for ap in figures["parts"].values() if not isnan(ap))
            counts = _errors(figures["count"]), _errors(figures["count_on_true_boxes"])
            rows.append([title, papers, counts[0], *boxes, counts[1], against, dots])
    train, test = (
        np.array([obj.count for photo in dataset_labels(f"wgisd_paper_{split}").photos for obj in photo.objects])
        for split in ("train", "test")
    )
    guessed = _errors(count_errors(np.full(len(test), train.mean()), test))
    return [*rows, ["guessing the training mean", "", "", "", "", guessed, "", ""]]


def global_count_rows(scores: Scores) -> list[list[str]]:
    rows = [["a photo's mean from", "photos", "MRD, 1-FVU", "after the linear fit", "guessing val's mean"]]
    for name, title in PHOTO_MEANS.items():
        if name in scores:
            truth = np.array(scores[name]["truth"])
            errors = [_errors(count_errors(np.array(scores[name][key]), truth)) for key in ("raw", "fitted", "guessed")]
            rows.append([title, str(len(truth)), *errors])
    return rows


def size_rows(runs: dict[str, Run]) -> list[list[str]]:
    """In PyTorch on the CPU, with every cluster's true box: the weights do not change the time."""
    rows = [["variant", "parameters, millions", "ms a photo"]]
    photos = dataset_labels("wgisd_clusters_test").photos[:_TIMED_PHOTOS]
    for name, (title, _) in VARIANTS.items():
        cfg = runs[name].config()
        cfg.MODEL.DEVICE = "cpu"
        model, seconds = build_model(cfg).eval(), []
        for photo in photos:
            pixels, start = read_photo(photo.path), perf_counter()
            find_objects(model, pixels, 1.0)
            count_parts(model, pixels, photo.objects, keep_all=True)
            seconds.append(perf_counter() - start)
        parameters = sum(parameter.numel() for parameter in model.parameters())
        rows.append([title, f"{parameters / 1e6:.2f}", f"{1000 * np.median(seconds):.0f}"])
    return rows


def _errors(figures: dict[str, float]) -> str:
    return f"{figures['MRD']:.1f}, {figures['1-FVU']:.3f}"


def _relative_errors(pairs: list[tuple[int, int]]) -> np.ndarray:
    found, true = np.array(pairs).T
    return 100 * np.abs(found - true) / true


def _interval(differences: np.ndarray) -> str:
    """The mean, with its 95% interval from a bootstrap over the clusters."""
    low, high = bootstrap([differences], np.mean, method="percentile", random_state=0).confidence_interval
    return f"{differences.mean():+.1f} ({low:+.1f} to {high:+.1f})"
