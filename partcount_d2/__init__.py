"""Find the objects in a field photo and count the parts of each."""

import os
from importlib import import_module
from typing import Any

__version__ = "0.1.0"

# ONNX Runtime reports its use to Microsoft unless this is set before it starts.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

# Imported on first use: counting must not pay for importing PyTorch, nor need it.
_HOMES = {
    "InputError": "errors",
    "PartCountEvaluator": "evaluation.part_count",
    "PartCountMapper": "data.mapper",
    "Predictor": "inference.predictor",
    "add_partcount_config": "config",
    "load_model": "engine.loading",
    "predict_photos": "inference.batch",
    "register_parts_dataset": "data.catalog",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
