"""Derives a MaskProposer's config from labels that have masks and no parts: its scale, tiles and windows."""

from pathlib import Path

import numpy as np
from detectron2.config import CfgNode

from ..inference.model_folder import CONFIG, WEIGHTS
from ..labels.model import Labels, boxes_of
from ..metrics.mask_recall import size_thirds
from . import recipe
from .label_split import objects_of
from .loading import read_saved_config

# Long sides in the network's pixels: of a typical object, and the most that a window of S16 holds with room to spare.
_TYPICAL, _LARGEST = (16, 48), 120
_MOST_ENLARGED = 2.0


def derive_mask_config(labels: Labels, start: Path | None = None) -> CfgNode:
    """The apple model's config, or that of the model folder `start`, fitted to the training labels."""
    cfg = light = recipe.light_config("apples")
    if start:
        cfg = read_saved_config(start / CONFIG)
        cfg.MODEL.WEIGHTS, cfg.DATALOADER = str(start / WEIGHTS), light.DATALOADER
        cfg.SOLVER.BASE_LR = min(cfg.SOLVER.BASE_LR, light.SOLVER.BASE_LR / 3)
    boxes = boxes_of(objects_of(labels.photos))
    typical, large = np.percentile((boxes[:, 2:] - boxes[:, :2]).max(1).clip(1), [50, 98])
    enlarge = float(min(np.clip(typical, *_TYPICAL) / typical, _LARGEST / large, _MOST_ENLARGED))

    node, seen = cfg.MODEL.PROPOSALS, light.MODEL.PROPOSALS
    node.TILE, node.TILE_STRIDE = ([round(side / enlarge) for side in pair] for pair in (seen.TILE, seen.TILE_STRIDE))
    node.ENLARGE, node.MAX_WINDOWS, node.SIZE_LIMITS = enlarge, 0, size_thirds(labels.photos)
    side = recipe.whole_strides(max(160, 2 * large * enlarge))
    cfg.INPUT.WINDOW, cfg.INPUT.ZOOM, cfg.DATALOADER.SHARES = (side, side), (0.7, 1.4), ()
    recipe.set_schedule(cfg, len(labels.photos))
    cfg.SOLVER.DETECTOR_SHARE, cfg.SOLVER.IMS_PER_BATCH = 0.0, min(8, cfg.SOLVER.IMS_PER_BATCH)
    return cfg
