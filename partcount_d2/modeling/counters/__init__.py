"""Counters: networks that count the parts in one object's crop."""

from .base import COUNTER_REGISTRY, Counter, CropTargets, build_counter
from .density import DensityCounter
from .detect_regress import DRCounter
from .msr import MSRCounter

__all__ = [
    "COUNTER_REGISTRY",
    "Counter",
    "CropTargets",
    "DRCounter",
    "DensityCounter",
    "MSRCounter",
    "build_counter",
]
