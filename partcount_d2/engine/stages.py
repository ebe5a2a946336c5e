"""The stages of a training run, and the hook that moves the model through them."""

import logging
from dataclasses import dataclass
from math import inf, isnan
from pathlib import Path
from typing import Any

import torch
from detectron2.config import CfgNode
from detectron2.engine import HookBase
from detectron2.utils import comm

from ..errors import InputError
from ..metrics.summary import Figures
from ..modeling import PartCounter
from .checkpoint import Checkpointer

logger = logging.getLogger(f"detectron2.{__name__}")

BEST = "model_best"
BEST_DETECTOR = "detector_best"
# Below this recall, in percent, a low MRD says little: the paper's rule.
_MIN_RECALL = 30


@dataclass(frozen=True)
class Stage:
    learning: str  # "detector", "counter" or "both"
    steps: range


def plan_stages(cfg: CfgNode) -> list[Stage]:
    learning, total, share = cfg.MODEL.PARTCOUNT.TRAIN, cfg.SOLVER.MAX_ITER, cfg.SOLVER.DETECTOR_SHARE
    if not 0 <= share < 1:
        raise InputError(f"SOLVER.DETECTOR_SHARE must be at least 0 and below 1, not {share}")
    switch = int(total * share)
    if learning != "both" or switch == 0:
        return [Stage(learning, range(total))]
    return [Stage("detector", range(switch)), Stage("counter", range(switch, total))]


def stage_at(stages: list[Stage], step: int) -> Stage:
    return next((stage for stage in stages if step in stage.steps), stages[-1])


def merit(figures: Figures, learning: str) -> tuple[float, float]:
    """Ranks validation results; higher is better. MRD decides wherever it means something."""
    count, ap = figures["count"], figures["bbox"]["AP"]
    if learning != "detector" and count["recall"] >= _MIN_RECALL and not isnan(count["MRD_over_IoUs"]):
        return 1, -count["MRD_over_IoUs"]
    return 0, -inf if isnan(ap) else ap


class StagedTraining(HookBase):
    """Sets the stage, validates, keeps each stage's best checkpoint, and freezes the detector."""

    def __init__(self, cfg: CfgNode, model: PartCounter) -> None:
        self._model, self._stages, self._period = model, plan_stages(cfg), cfg.TEST.EVAL_PERIOD
        self._output_dir = Path(cfg.OUTPUT_DIR)
        self._best: dict[str, tuple[float, float]] = {}

    def before_train(self) -> None:
        if self.trainer.start_iter == 0 and comm.is_main_process():
            for name in (BEST, BEST_DETECTOR):  # an earlier run's must not pass for this one's
                if (path := self._output_dir / f"{name}.pth").exists():
                    path.replace(path.with_suffix(".previous.pth"))

    def before_step(self) -> None:
        stage = stage_at(self._stages, self.trainer.iter)
        if stage is not self._stages[0] and self.trainer.iter == stage.steps.start:
            comm.synchronize()
            self._load_best_detector()
        if self._model.learning != stage.learning:
            logger.info(f"Training the {stage.learning} until step {stage.steps.stop}")
            self._model.learning = stage.learning
            self._model.train()

    def after_step(self) -> None:
        stage, done = stage_at(self._stages, self.trainer.iter), self.trainer.iter + 1
        if done != stage.steps.stop and (self._period <= 0 or done % self._period):
            return
        figures = self.trainer.validate()
        if not comm.is_main_process():
            return
        name = BEST if stage is self._stages[-1] else BEST_DETECTOR
        rank = merit(figures, stage.learning) if figures else (0, 0)
        if name not in self._best or rank >= self._best[name]:
            self._best[name] = rank
            Checkpointer(self._model, str(self._output_dir)).save_weights(name)

    def _load_best_detector(self) -> None:
        if (path := self._output_dir / f"{BEST_DETECTOR}.pth").exists():
            best, detector = torch.load(path, map_location="cpu", weights_only=True)["model"], self._model.detector
            detector.load_state_dict({key: best[f"detector.{key}"] for key in detector.state_dict()})

    def state_dict(self) -> dict[str, Any]:
        return {name: [float(value) for value in rank] for name, rank in self._best.items()}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self._best = {name: tuple(rank) for name, rank in state.items()}
