"""Ends each stage with the mean of its late weights. One checkpoint's counts swing with its last few batches."""

import torch
from detectron2.config import CfgNode
from detectron2.engine import HookBase

from ..errors import InputError
from ..modeling import PartCounter
from .stages import plan_stages, stage_at


class WeightAveraging(HookBase):
    """The mean includes BatchNorm's statistics. Checkpoints do not hold it: after --resume it starts anew."""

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
        if step < stage.steps.stop - self._share * len(stage.steps):
            return
        if not self._samples:
            half = self._model if stage.learning == "both" else self._model.get_submodule(stage.learning)
            self._weights = [value for value in half.state_dict().values() if value.is_floating_point()]
            self._means = [value.clone() for value in self._weights]
        self._samples += 1
        for mean, value in zip(self._means, self._weights, strict=True):
            mean.lerp_(value, 1 / self._samples)
        if step == stage.steps[-1]:
            for mean, value in zip(self._means, self._weights, strict=True):
                value.copy_(mean)
            self._samples = 0
