"""Detectron2's checkpointer, made to replace files whole, to run no code, and to read a model folder's weights."""

from io import BytesIO
from pathlib import Path
from typing import Any

import torch
from detectron2.checkpoint import DetectionCheckpointer
from safetensors.torch import load_file

from ..errors import InputError
from ..safe_files import replace_file
from .divergence import require_finite


class Checkpointer(DetectionCheckpointer):
    """Weights that fit nothing are an error. So are weights that leave gaps in a model in eval mode."""

    def load(self, path: str, *args: Any, **kwargs: Any) -> dict[str, Any]:
        if path and "://" not in path and not Path(path).is_file():
            raise InputError(f"{path}: MODEL.WEIGHTS must be a checkpoint, or a model folder's weights.safetensors")
        self._path = path
        return super().load(path, *args, **kwargs)

    def save(self, name: str, **kwargs: Any) -> None:
        if self.save_dir and self.save_to_disk:
            states = {key: holder.state_dict() for key, holder in self.checkpointables.items()}
            self._write(name, states | kwargs)
            self.tag_last_checkpoint(f"{name}.pth")

    def save_weights(self, name: str) -> None:
        """Save the model alone. Unlike `save`, this does not move the point that --resume starts from."""
        self._write(name, {})

    def tag_last_checkpoint(self, last_filename_basename: str) -> None:
        replace_file(Path(self.save_dir, "last_checkpoint"), last_filename_basename.encode())

    def _write(self, name: str, states: dict[str, Any]) -> None:
        path, weights = Path(self.save_dir, f"{name}.pth"), self.model.state_dict()
        require_finite(weights.values())
        self.logger.info(f"Saving {path}")
        # Through memory, since torch.save reports a full disk as a RuntimeError that does not say so.
        torch.save({"model": weights} | states, content := BytesIO())
        replace_file(path, content.getvalue())

    def _load_file(self, filename: str) -> dict[str, Any]:
        try:
            if filename.endswith(".safetensors"):
                return {"model": load_file(filename)}
            loaded = dict(torch.load(filename, map_location="cpu", weights_only=True))
        except Exception as error:  # each loader has several kinds of its own
            raise InputError(
                f"{filename}: damaged, or not a checkpoint of plain tensors. Other pickles, such as .pkl files, "
                "are not loaded, since they can run code."
            ) from error
        return loaded if "model" in loaded else {"model": loaded}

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
