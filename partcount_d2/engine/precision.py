"""What SOLVER.AMP.ENABLED means on each kind of device."""

from collections.abc import Iterator
from typing import Any

import torch
from detectron2.engine import AMPTrainer, SimpleTrainer
from torch import Tensor, nn

Batch = list[dict[str, Any]]


def step_runner(
    model: nn.Module, batches: Iterator[Batch], optimizer: torch.optim.Optimizer, mixed: bool
) -> SimpleTrainer:
    """Detectron2's AMPTrainer needs CUDA. A CPU gets bfloat16, whose range needs no scaling of the loss."""
    if mixed and next(model.parameters()).is_cuda:
        return AMPTrainer(model, batches, optimizer)
    return SimpleTrainer(_InBfloat16(model) if mixed else model, batches, optimizer)


class _InBfloat16(nn.Module):
    def __init__(self, model: nn.Module) -> None:
        super().__init__()
        self.model = model

    def forward(self, batch: Batch) -> dict[str, Tensor]:
        with torch.autocast("cpu", torch.bfloat16):
            return self.model(batch)
