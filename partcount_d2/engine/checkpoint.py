"""Detectron2's checkpointer, which also reads a model folder's weights."""

from pathlib import Path
from typing import Any

import torch
from detectron2.checkpoint import DetectionCheckpointer
from safetensors.torch import load_file


class Checkpointer(DetectionCheckpointer):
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
