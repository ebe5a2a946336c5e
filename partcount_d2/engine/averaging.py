"""Ends each stage with the mean of its late weights. One checkpoint's counts swing with its last few batches."""

from typing import Any

import torch
from detectron2.config import CfgNode
from detectron2.engine import HookBase

from ..errors import InputError
from ..modeling import PartCounter
from .stages import plan_stages, stage_at


class WeightAveraging(HookBase):
    """The mean includes BatchNorm's statistics."""

    def __init__(self, cfg: CfgNode, model: PartCounter) -> None:
        self._model, self._stages, self._share = model, plan_stages(cfg), cfg.SOLVER.AVERAGE_SHARE
        if not 0 <= self._share <= 1:
            raise InputError(f"SOLVER.AVERAGE_SHARE must be from 0 to 1, not {self._share}")
        self._weights: list[torch.Tensor] = []
        self._means: list[torch.Tensor] = []
        self._samples = 0

    @torch.no_grad()
    def after_step(self) -> None:
        stage, step = stage_at(self._stages, self.trainer.iter), self.trainer.iter
        if not self._averages(step):
            return
        if not self._weights:
            half = self._model if stage.learning == "both" else self._model.get_submodule(stage.learning)
            self._weights = [value for value in half.state_dict().values() if value.is_floating_point()]
            starts = zip(self._means or self._weights, self._weights, strict=True)  # a checkpoint may bring means
            self._means = [start.to(value.device, copy=True) for start, value in starts]
        self._samples += 1
        for mean, value in zip(self._means, self._weights, strict=True):
            mean.lerp_(value, 1 / self._samples)
        if step == stage.steps[-1]:
            for mean, value in zip(self._means, self._weights, strict=True):
                value.copy_(mean)
            self._weights, self._means, self._samples = [], [], 0

    def state_dict(self) -> dict[str, Any]:
        stage = stage_at(self._stages, self.trainer.iter)
        return {"learning": stage.learning, "means": self._means, "samples": self._samples} if self._samples else {}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        # A changed SOLVER.MAX_ITER can move the next step into another stage, or to before the averaging.
        step = self.trainer.iter + 1
        if self._averages(step) and state["learning"] == stage_at(self._stages, step).learning:
            self._means, self._samples = state["means"], state["samples"]

    def _averages(self, step: int) -> bool:
        steps = stage_at(self._stages, step).steps
        return step >= steps.stop - self._share * len(steps)
