"""Ranked, class-agnostic mask proposals: FastMask, AttentionMask and their adaptations to small fruit."""

from .meta_arch import MaskProposer, proposes_masks

__all__ = ["MaskProposer", "proposes_masks"]
