"""The network. Importing this package fills Detectron2's registries."""

from . import backbone
from .counters import COUNTER_REGISTRY, Counter
from .meta_arch import PartCounter
from .proposals import MaskProposer

__all__ = ["COUNTER_REGISTRY", "Counter", "MaskProposer", "PartCounter", "backbone"]
