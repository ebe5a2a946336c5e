"""Time and memory of `partcount predict`, beside the paper's design and YOLO26n."""

import os
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory, mkdtemp
from time import perf_counter

import numpy as np
import onnxruntime

from partcount_d2.inference.pipeline import count_parts, find_objects
from partcount_d2.labels.coco import read_coco
from partcount_d2.labels.model import Photo
from partcount_d2.photos import read_photo

_REPEATS = 5
_YOLO_PASSES = 13  # one for the clusters, and 12 tiles for the berries


def speed_rows(model: str, labels: Path, yolo: Path | None) -> list[list[str]]:
    photos = read_coco(labels).photos

    def predict(photos: list[Photo], *options: str) -> tuple[float, float]:
        paths = [str(photo.path) for photo in photos]
        with TemporaryDirectory() as scratch:
            command = ["-m", "partcount_d2", "predict", *paths, "--model", model, *options]
            # A new folder each time, or `predict` would take the last run's counts.
            return _measure(lambda: [*command, "--out", mkdtemp(dir=scratch)])

    one, _ = predict(photos[:1], "--no-report")
    (bare, _), (reported, memory) = predict(photos, "--no-report"), predict(photos)
    ours, with_report = ((total - one) / (len(photos) - 1) for total in (bare, reported))
    engine, _ = _measure(lambda: ["-c", "import detectron2.engine"])
    rows = [
        ["what", "measured", "ratio"],
        ["a photo, `predict --no-report`", f"{1000 * ours:.0f} ms", "1"],
        ["a photo, with the report and its overlay", f"{1000 * with_report:.0f} ms", f"{with_report / ours:.2f}"],
    ]
    peers = {"YOLO26n, network only": _yolo_seconds(yolo)} if yolo else {}
    peers["the paper's design"] = _paper_seconds(photos)
    rows += [[f"a photo, {name}", f"{1000 * time:.0f} ms", f"{time / ours:.1f}"] for name, time in peers.items()]
    return [
        *rows,
        ["one photo, start-up included", f"{one:.2f} s", "1"],
        ["importing Detectron2's engine", f"{engine:.2f} s", f"{engine / one:.1f}"],
        ["peak memory of `predict`", f"{memory:.0f} MB", ""],
    ]


def _measure(next_arguments: Callable[[], list[str]]) -> tuple[float, float]:
    """Median seconds, and the most megabytes, of a Python process. Linux reports kilobytes."""
    megabytes = []

    def run() -> None:
        arguments = next_arguments()
        process = subprocess.Popen([sys.executable, *arguments], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            raise subprocess.CalledProcessError(os.waitstatus_to_exitcode(status), arguments[:3])
        megabytes.append(usage.ru_maxrss / 1000)

    return _seconds(run), max(megabytes)


def _seconds(work: Callable[[], object]) -> float:
    times = []
    for _ in range(_REPEATS):
        start = perf_counter()
        work()
        times.append(perf_counter() - start)
    return median(times)


def _yolo_seconds(graph: Path) -> float:
    session = onnxruntime.InferenceSession(graph)
    tile = {session.get_inputs()[0].name: np.random.default_rng(0).random((1, 3, 640, 640), dtype=np.float32)}
    return _seconds(lambda: [session.run(None, tile) for _ in range(_YOLO_PASSES)])


def _paper_seconds(photos: list[Photo]) -> float:
    """Untrained, so the counter gets the true boxes; scaled to the mean number of them in all the photos."""
    # Imported last: a child process's peak memory starts at its parent's.
    from detectron2.config import get_cfg
    from detectron2.modeling import build_model

    from partcount_d2.config import add_partcount_config

    cfg = get_cfg()
    add_partcount_config(cfg)
    cfg.merge_from_file(str(Path(__file__).parents[2] / "configs" / "paper_dr.yaml"))
    cfg.merge_from_list(["MODEL.DEVICE", "cpu", "MODEL.TIMM.PRETRAINED", False, "MODEL.COUNTER.TIMM.PRETRAINED", False])
    model, photo = build_model(cfg).eval(), photos[0]
    pixels, objects = read_photo(photo.path), photo.objects[:4]
    detector = _seconds(lambda: find_objects(model, read_photo(photo.path), model.score_thresh))
    crop = _seconds(lambda: count_parts(model, pixels, objects)) / len(objects)
    return detector + crop * sum(len(photo.objects) for photo in photos) / len(photos)
