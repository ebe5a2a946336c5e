"""Stops a run whose numbers are no longer finite, before they reach a checkpoint."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from itertools import chain

import torch
from detectron2.modeling.meta_arch.retinanet import RetinaNetHead
from torch import Tensor, nn

from ..errors import InputError


def require_finite(tensors: Iterable[Tensor]) -> None:
    """Raises what Detectron2 raises for such a loss."""
    if not torch.stack([tensor.isfinite().all() for tensor in tensors]).all():
        raise FloatingPointError


@contextmanager
def stopping_on_nan(model: nn.Module, remedy: str) -> Iterator[None]:
    with ExitStack() as hooks:
        # The GIoU loss fails an assertion on a NaN box, before Detectron2 can look at the loss.
        for head in (module for module in model.modules() if isinstance(module, RetinaNetHead)):
            hooks.enter_context(head.register_forward_hook(lambda _, __, maps: require_finite(chain(*maps))))
        try:
            yield
        except FloatingPointError as error:
            raise InputError(f"Training stopped: its loss or its weights became NaN or infinite. {remedy}") from error
