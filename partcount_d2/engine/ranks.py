"""Keeps the processes of a distributed run alike in what gradients do not reach."""

import torch
import torch.distributed as dist
from detectron2.utils import comm
from torch import nn


@torch.no_grad()
def share_buffers(model: nn.Module) -> None:
    """Give every process the mean of BatchNorm's statistics, and the highest of each counter.

    Each process gathers its own, so each would otherwise validate another model than the one that is saved.
    """
    if (processes := comm.get_world_size()) == 1:
        return
    for name, buffer in model.named_buffers():
        if name.endswith(("running_mean", "running_var")):
            dist.all_reduce(buffer)
            buffer /= processes
        elif not buffer.is_floating_point():
            dist.all_reduce(buffer, dist.ReduceOp.MAX)
