"""MaskProposer's keys in Detectron2's config. The defaults are AttentionMask's."""

import msgspec
from detectron2.config import CfgNode as CN

from ...errors import InputError
from ...inference.outline_settings import OutlineSettings


def add_proposals_config(cfg: CN) -> None:
    node = cfg.MODEL.PROPOSALS = CN()
    # The pyramid's levels. Those that the backbone lacks come from the level of half their stride, through the neck.
    node.STRIDES = [8, 16, 24, 32, 48, 64, 96, 128]
    # Use the top-down path of the backbone's FPN, which gives the fine levels the deeper ones' features.
    node.TOP_DOWN = False
    # Extract only the windows that an attention map per level marks. False scores every window, as FastMask does.
    node.ATTENTION = True
    # Channels of each level.
    node.CONV_DIM = 128
    # Width of the heads' first fully connected layers.
    node.FC_DIM = 512
    # An object fits a level if its long side is within this range, in strides.
    node.FIT = (4.0, 8.0)
    # The finest level also takes all smaller objects, and the coarsest all larger ones.
    node.OPEN_ENDED = False
    # Windows in each training step, per process: on objects, near misses, and background that draws attention.
    node.WINDOWS_PER_BATCH = (32, 32, 32)

    # Width and height of the tiles, in the photo's pixels, and their distance; () is the whole photo.
    # Tiles must overlap by the size of the largest object.
    node.TILE = ()
    node.TILE_STRIDE = ()
    # Each tile is enlarged by this factor, in training and at test.
    node.ENLARGE = 1.0
    # The most masks from one tile; 0 is no limit.
    node.MAX_WINDOWS = 1000
    # A window's score is its objectness, times its attention to this power.
    node.ATTENTION_POWER = 0.0
    # The weakest proposal that AR counts. MODEL.PARTCOUNT.SCORE_THRESH is the working threshold.
    node.MIN_SCORE = 0.001
    # A pixel belongs to a mask from this probability on.
    node.MASK_THRESH = 0.2
    # A proposal goes if its mask IoU with a better one is above this.
    node.NMS_THRESH = 0.8
    # Two masks are one object if they share more than this part of the smaller one.
    node.OBJECT_NMS_THRESH = 0.5
    # The mask areas, in pixels, that part very small, small and medium objects for AR: add256_frames_train's thirds.
    node.SIZE_LIMITS = (451.0, 577.0)


def outline_settings(cfg: CN) -> OutlineSettings:
    node = cfg.MODEL.PROPOSALS
    settings = {
        "tile": node.TILE or None,
        "tile_stride": node.TILE_STRIDE or None,
        "enlarge": node.ENLARGE,
        "mask_threshold": node.MASK_THRESH,
        "proposal_nms": node.NMS_THRESH,
        "object_nms": node.OBJECT_NMS_THRESH,
        "size_limits": node.SIZE_LIMITS,
    }
    try:
        return msgspec.convert(settings, OutlineSettings)
    except msgspec.ValidationError as error:
        raise InputError(f"MODEL.PROPOSALS: {error}") from error
