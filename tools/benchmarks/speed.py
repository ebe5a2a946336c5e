"""Time and memory of `partcount predict`, beside the paper's design and YOLO26n."""

import os
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp
from timeit import timeit

import numpy as np
import onnxruntime

from partcount_d2.inference.pipeline import count_parts, find_objects
from partcount_d2.labels.coco import read_coco
from partcount_d2.labels.model import Photo
from partcount_d2.photos import read_photo

_ROUNDS = 7
_YOLO_PASSES = 13  # one for the clusters, and 12 tiles for the berries
_YOLO_PHOTOS = 15  # a round then takes about as long as ours


def speed_rows(model: str, labels: Path, yolo: Path | None) -> list[list[str]]:
    photos = read_coco(labels).photos
    megabytes: list[float] = []

    def predict(photos: list[Photo], *options: str) -> None:
        # A new folder each time, or `predict` would take the last run's counts.
        command = ["-m", "partcount_d2", "predict", "--model", model, "--out", mkdtemp(dir=scratch), *options]
        megabytes.append(_run_python(*command, *(str(photo.path) for photo in photos)))

    with TemporaryDirectory() as scratch:
        one, engine, reported, bare, *yolo_time = _seconds(
            lambda: predict(photos[:1], "--no-report"),
            lambda: _run_python("-c", "import detectron2.engine"),
            lambda: predict(photos),
            lambda: predict(photos, "--no-report"),
            *([_yolo_passes(yolo)] if yolo else []),
        )
    ours, with_report = ((total - one) / (len(photos) - 1) for total in (bare, reported))
    rows = [
        ["what", "measured", "ratio"],
        ["a photo, `predict --no-report`", f"{1000 * ours:.0f} ms", "1"],
        ["a photo, with the report and its overlay", f"{1000 * with_report:.0f} ms", f"{with_report / ours:.2f}"],
    ]
    peers = {"YOLO26n, network only": yolo_time[0] / _YOLO_PHOTOS} if yolo else {}
    peers["the paper's design"] = _paper_seconds(photos)
    rows += [[f"a photo, {name}", f"{1000 * time:.0f} ms", f"{time / ours:.1f}"] for name, time in peers.items()]
    return [
        *rows,
        ["one photo, start-up included", f"{one:.2f} s", "1"],
        ["importing Detectron2's engine", f"{engine:.2f} s", f"{engine / one:.1f}"],
        ["peak memory of `predict`", f"{max(megabytes):.0f} MB", ""],
    ]


def _run_python(*arguments: str) -> float:
    """Returns the process's peak megabytes. Linux reports kilobytes."""
    process = subprocess.Popen([sys.executable, *arguments], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise subprocess.CalledProcessError(os.waitstatus_to_exitcode(status), arguments[:3])
    return usage.ru_maxrss / 1000


def _seconds(*works: Callable[[], object]) -> list[float]:
    """The median of each. They take turns, so that a machine's slow spells fall on all alike."""
    rounds = [[timeit(work, number=1) for work in works] for _ in range(_ROUNDS)]
    return np.median(rounds, axis=0).tolist()


def _yolo_passes(graph: Path) -> Callable[[], object]:
    session = onnxruntime.InferenceSession(graph)
    tile = {session.get_inputs()[0].name: np.random.default_rng(0).random((1, 3, 640, 640), dtype=np.float32)}

    def run() -> None:
        for _ in range(_YOLO_PASSES * _YOLO_PHOTOS):
            session.run(None, tile)

    return run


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
    detector, crops = _seconds(
        lambda: find_objects(model, read_photo(photo.path), model.score_thresh),
        lambda: count_parts(model, pixels, objects),
    )
    return detector + crops / len(objects) * sum(len(photo.objects) for photo in photos) / len(photos)
