"""Muon (Jordan et al., 2024), which learns in far fewer steps than AdamW. PyTorch's own takes no convolutions."""

import torch
from torch import Tensor
from torch.nn import functional as F

_MOMENTUM = 0.9
_STEP_SIZE = 0.25  # the root mean square of an update, in learning rates: about AdamW's, so that one rate suits both
_FEWEST_CHANNELS = 16  # depthwise kernels and narrow output layers have too few directions to even out
_QUINTIC = (3.4445, -4.775, 2.0315)  # five rounds of it take a singular value from 0.003 to about 1


@torch.no_grad()
def step_matrices(optimizer: torch.optim.Optimizer) -> None:
    """Take Muon's step on the weights that mix channels, and clear their gradients, so `optimizer` does the rest.

    The momentum is kept in the optimizer's state, and so in checkpoints.
    """
    for group in optimizer.param_groups:
        for weight in group["params"]:
            if weight.grad is None or weight.ndim < 2 or min(weight.shape[:2]) < _FEWEST_CHANNELS:
                continue
            state = optimizer.state[weight]
            if not state:
                state.update(step=torch.tensor(0.0), momentum=torch.zeros_like(weight))
            state["step"] += 1
            state["momentum"].lerp_(weight.grad, 1 - _MOMENTUM)
            update = orthogonalised(weight.grad.lerp(state["momentum"], _MOMENTUM).flatten(1))
            weight.mul_(1 - group["lr"] * group["weight_decay"])
            weight.sub_(update.reshape(weight.shape), alpha=group["lr"] * _STEP_SIZE * max(update.shape) ** 0.5)
            weight.grad = None


def orthogonalised(matrix: Tensor) -> Tensor:
    """The same singular vectors, with singular values near 1, by Newton-Schulz iteration."""
    if matrix.shape[0] > matrix.shape[1]:
        return orthogonalised(matrix.T).T
    # The cut-off keeps denormal numbers out, which make a CPU many times slower.
    matrix = F.hardshrink(matrix / (matrix.norm() + 1e-7), 1e-7)
    linear, cubic, quintic = _QUINTIC
    for _ in range(5):
        gram = matrix @ matrix.T
        matrix = torch.addmm(matrix, torch.addmm(gram, gram, gram, beta=cubic, alpha=quintic), matrix, beta=linear)
    return matrix
