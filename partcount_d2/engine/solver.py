"""AdamW or Muon with a clip on each network's gradient norm, and a schedule that starts anew in each stage."""

import math

import torch
from detectron2.config import CfgNode
from torch.optim.lr_scheduler import LambdaLR

from ..modeling import MaskProposer, PartCounter
from .muon import step_matrices
from .stages import plan_stages, stage_at


def build_optimizer(cfg: CfgNode, model: PartCounter | MaskProposer) -> torch.optim.Optimizer:
    solver, groups = cfg.SOLVER, []
    halves: list[tuple[torch.nn.Module, float]] = [(model, 1.0)]
    if isinstance(model, PartCounter):
        halves = [(model.detector, 1.0), (model.counter, solver.COUNTER_LR_FACTOR)]
    for half, factor in halves:
        learning = [parameter for parameter in half.parameters() if parameter.requires_grad]
        for is_kernel, decay in (True, solver.WEIGHT_DECAY), (False, 0.0):
            if parameters := [parameter for parameter in learning if (parameter.ndim > 1) == is_kernel]:
                groups.append({"params": parameters, "lr": solver.BASE_LR * factor, "weight_decay": decay})
    optimizer = torch.optim.AdamW(groups, foreach=True)

    # D+R's gradient is far larger than a detector's: under one clip, the detector would hardly learn beside it.
    networks = [half for half, _ in halves] if cfg.MODEL.COUNTER.FEATURES == "own" else [model]

    def clip(*_: object) -> None:
        for network in networks:
            torch.nn.utils.clip_grad_norm_(network.parameters(), solver.MAX_GRAD_NORM, foreach=True)

    optimizer.register_step_pre_hook(clip)
    if solver.MUON:
        optimizer.register_step_pre_hook(lambda optimizer, *_: step_matrices(optimizer))
    return optimizer


def build_lr_scheduler(cfg: CfgNode, optimizer: torch.optim.Optimizer) -> LambdaLR:
    """Linear warm-up, then cosine decay to zero."""
    stages = plan_stages(cfg)

    def factor(step: int) -> float:
        steps = stage_at(stages, step).steps
        done, warm_up = step - steps.start, min(cfg.SOLVER.WARMUP_ITERS, len(steps) // 5)
        return min(1, (done + 1) / (warm_up + 1)) * (1 + math.cos(math.pi * done / max(1, len(steps)))) / 2

    return LambdaLR(optimizer, factor)


def seek_schedule(scheduler: LambdaLR, step: int) -> None:
    """For --resume. Detectron2 0.6 does not save the state of a PyTorch 2 scheduler."""
    scheduler.last_epoch = step
    for group, base, factor in zip(
        scheduler.optimizer.param_groups, scheduler.base_lrs, scheduler.lr_lambdas, strict=True
    ):
        group["lr"] = base * factor(step)
