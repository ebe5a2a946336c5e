"""Accuracy with bootstrap intervals, on changed photos, and on photos without grapes."""

from collections.abc import Callable
from dataclasses import replace
from io import BytesIO
from math import isnan
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from PIL import Image

from partcount_d2.inference.inputs import find_photos
from partcount_d2.inference.predictor import Predictor
from partcount_d2.inference.scoring import predict_labelled
from partcount_d2.labels.coco import read_coco
from partcount_d2.labels.model import Object, Photo
from partcount_d2.metrics.summary import Figures, Outcome, summarise
from partcount_d2.photos import read_photo, rescale

_RESAMPLES = 200
_ROWS = {
    "MRD, %": ("count", "MRD", 1),
    "1−FVU": ("count", "1-FVU", 3),  # noqa: RUF001
    "MAE, berries": ("count", "MAE", 1),
    "bias, berries": ("count", "bias", 1),
    "dotted clusters found": ("count", "objects", 0),
    "their recall, %": ("count", "recall", 1),
    "recall of all boxes, %": ("bbox", "recall", 1),
    "precision, %": ("bbox", "precision", 1),
    "AP50, %": ("bbox", "AP50", 1),
    "AP, %": ("bbox", "AP", 1),
    "MRD on true boxes, %": ("count_on_true_boxes", "MRD", 1),
    "part AP, %": ("parts", "AP", 1),
    "part AP, strict, %": ("parts", "AP_strict", 1),
    "coverage of the 90% interval, %": ("interval", "coverage", 1),
    "its mean width, berries": ("interval", "width", 1),
}


def score(predictor: Predictor, labels: Path) -> list[Outcome]:
    return list(predict_labelled(predictor, read_coco(labels), labels))


def accuracy_rows(outcomes: dict[str, list[Outcome]]) -> list[list[str]]:
    """Each figure with its 95% interval, from a bootstrap over photos."""
    rng, columns = np.random.default_rng(0), []
    for photos in outcomes.values():
        draws = [[photos[i] for i in rng.integers(len(photos), size=len(photos))] for _ in range(_RESAMPLES)]
        figures, resampled = summarise(photos), list(map(summarise, draws))
        columns.append([_with_interval(figures, resampled, *row) for row in _ROWS.values()])
    header = ["figure", *(f"`{kind}`, {len(photos)} photos" for kind, photos in outcomes.items())]
    return [header, *map(list, zip(_ROWS, *columns, strict=True))]


def _with_interval(figures: Figures, resampled: list[Figures], task: str, name: str, digits: int) -> str:
    if task not in figures or isnan(value := figures[task][name]):
        return "n/a"
    low, high = np.nanpercentile([draw[task][name] for draw in resampled], [2.5, 97.5])
    return f"{value:.{digits}f}" + (f" ({low:.{digits}f} to {high:.{digits}f})" if digits else "")


def _recompressed(pixels: np.ndarray) -> np.ndarray:
    Image.fromarray(pixels).save(file := BytesIO(), "JPEG", quality=40)
    return np.asarray(Image.open(file))


_CHANGES: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "as they are": lambda pixels: pixels,
    "mirrored": lambda pixels: np.ascontiguousarray(pixels[:, ::-1]),
    "half as bright": lambda pixels: pixels // 2,
    "JPEG quality 40": _recompressed,
    "grey": lambda pixels: np.asarray(Image.fromarray(pixels).convert("L").convert("RGB")),
    "0.5 times the size": lambda pixels: rescale(pixels, 0.5),
    "3 times the size": lambda pixels: rescale(pixels, 3),
}


def robustness_rows(predictor: Predictor, labels: Path) -> list[list[str]]:
    rows = [["photos", "precision, %", "recall, %", "MRD, %", "on clusters", "all berries against the truth"]]
    for name, change in _CHANGES.items():
        outcomes = []
        for photo in read_coco(labels).photos:
            pixels = change(read_photo(photo.path))
            found = [_undone(obj, photo, pixels, name == "mirrored") for obj in predictor(pixels, "RGB")]
            outcomes.append(Outcome(photo, found, found))
        figures = summarise(outcomes)
        dotted = [outcome for outcome in outcomes if outcome.truth.total_parts]
        counted = sum(obj.count or 0 for outcome in dotted for obj in outcome.objects)
        excess = counted / sum(outcome.truth.total_parts for outcome in dotted) - 1
        shown = [figures["bbox"]["precision"], figures["bbox"]["recall"], figures["count"]["MRD"]]
        rows.append([name, *(f"{value:.1f}" for value in shown), str(figures["count"]["objects"]), f"{excess:+.1%}"])
    return rows


def _undone(obj: Object, photo: Photo, pixels: np.ndarray, mirrored: bool) -> Object:
    x1, y1, x2, y2 = (side * photo.width / pixels.shape[1] for side in obj.box)
    return replace(obj, box=(photo.width - x2, y1, photo.width - x1, y2) if mirrored else (x1, y1, x2, y2), parts=None)


def no_grape_rows(predictor: Predictor, data: Path) -> list[list[str]]:
    sets = {
        "MinneApple, other rows": sorted(data.glob("minneapple/unlabelled/dataset[23]_*")),
        "ADD 256, test": [photo.path for photo in read_coco(data / "add256" / "apples_test.json").photos],
        "wheat spike": list(find_photos([data / "wheat_spike"]).values()),
    }
    rows = [[name, str(len(paths)), str(sum(len(predictor(path)) for path in paths))] for name, paths in sets.items()]
    return [["photos without grapes", "photos", "clusters reported"], *rows]


def plot_counts(outcomes: dict[str, list[Outcome]], path: Path) -> None:
    figure = Figure(figsize=(8, 4), layout="constrained")
    for column, (kind, photos) in enumerate(outcomes.items(), 1):
        pairs = [pair for outcome in photos for pair in outcome.matches()]
        counts = np.array([(true.count, found.count) for found, true in pairs if true.count is not None])
        axes, limits = figure.add_subplot(1, len(outcomes), column), (0, counts.max() * 1.05)
        axes.axline((0, 0), slope=1, color="grey", linewidth=1)
        axes.scatter(counts[:, 0], counts[:, 1], s=12, alpha=0.6)
        axes.set(title=f"{kind}: {len(counts)} found", xlabel="berries dotted", ylabel="berries counted")
        axes.set(xlim=limits, ylim=limits, aspect="equal")
    figure.savefig(path)
