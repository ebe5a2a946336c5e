"""The time of a training step, and of the evaluator."""

from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter

from detectron2.utils.events import EventStorage

from partcount_d2.engine.loading import read_saved_config
from partcount_d2.engine.trainer import Trainer
from partcount_d2.inference.model_folder import CONFIG, find_model
from partcount_d2.metrics.summary import Outcome, summarise

_STEPS = 80  # the first half fills the cache of decoded photos


def training_rows(model: str, outcomes: list[Outcome]) -> list[list[str]]:
    start = perf_counter()
    summarise(outcomes)
    rows = [[f"all metrics, {len(outcomes)} photos", f"{1000 * (perf_counter() - start):.0f} ms"]]
    rows += [
        [f"a step of the {half}", f"{1000 * _step_seconds(model, half):.0f} ms"] for half in ("detector", "counter")
    ]
    return [["what", "measured"], *rows]


def _step_seconds(model: str, half: str) -> float:
    """With the loading of its batch."""
    cfg = read_saved_config(Path(find_model(model), CONFIG))
    cfg.MODEL.DEVICE, cfg.MODEL.PARTCOUNT.TRAIN = "cpu", half
    cfg.DATASETS.TRAIN, cfg.DATALOADER.SHARES, cfg.DATALOADER.COUNTER_SHARES = ("wgisd_clusters_train",), (), ()
    seconds = []
    with TemporaryDirectory() as cfg.OUTPUT_DIR, EventStorage():
        trainer = Trainer(cfg)
        for trainer.iter in range(_STEPS):
            start = perf_counter()
            trainer.run_step()
            seconds.append(perf_counter() - start)
    return median(seconds[_STEPS // 2 :])
