"""Detectron2's checkpointer, which also reads a model folder's weights."""

from pathlib import Path
from typing import Any

import torch
from detectron2.checkpoint import DetectionCheckpointer
from safetensors.torch import load_file

from ..errors import InputError


class Checkpointer(DetectionCheckpointer):
    """Weights that fit nothing are an error. So are weights that leave gaps in a model in eval mode."""

    def load(self, path: str, *args: Any, **kwargs: Any) -> dict[str, Any]:
        if path and "://" not in path and not Path(path).is_file():
            raise InputError(f"{path}: MODEL.WEIGHTS must be a checkpoint, or a model folder's weights.safetensors")
        self._path = path
        return super().load(path, *args, **kwargs)

    def save_weights(self, name: str) -> None:
        """Save the model alone. Unlike `save`, this does not move the point that --resume starts from."""
        path = Path(self.save_dir) / f"{name}.pth"
        self.logger.info(f"Saving the best weights so far to {path}")
        torch.save({"model": self.model.state_dict()}, path.with_suffix(".partial"))
        path.with_suffix(".partial").replace(path)

    def _load_file(self, filename: str) -> dict[str, Any]:
        if filename.endswith(".safetensors"):
            return {"model": load_file(filename)}
        return super()._load_file(filename)

    def _load_model(self, checkpoint: dict[str, Any]) -> Any:
        # Detectron2's FrozenBatchNorm2d resets the statistics that a partial checkpoint lacks.
        for key, value in self.model.state_dict().items():
            if key.endswith(("running_mean", "running_var")):
                checkpoint["model"].setdefault(key, value)
        unfit = super()._load_model(checkpoint)
        gaps = [*unfit.missing_keys, *(key for key, *_ in unfit.incorrect_shapes)]
        if gaps and (not self.model.training or all(key in gaps for key, _ in self.model.named_parameters())):
            raise InputError(f"{self._path}: not the weights of this config: {len(gaps)} do not fit, such as {gaps[0]}")
        return unfit
