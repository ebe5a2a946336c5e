"""partcount's keys in Detectron2's config."""

import torch
from detectron2.config import CfgNode as CN
from detectron2.utils.file_io import PathManager

from . import modeling  # noqa: F401  (a config is of no use until the names in it are registered)
from .data import builtin, paper_protocol  # noqa: F401
from .modeling.proposals.config import add_proposals_config


def add_partcount_config(cfg: CN) -> None:
    """Add partcount's keys to `cfg`. Call it before `merge_from_file`."""
    # iopath 0.1.9 prints a traceback from its unused telemetry on the first file that it opens.
    PathManager.set_logging(False)
    if not torch.cuda.is_available():
        cfg.MODEL.DEVICE = "cpu"

    cfg.MODEL.PARTCOUNT = CN()
    # The model shrinks each photo to this long side for the detector. Crops come from the full photo.
    cfg.MODEL.PARTCOUNT.DETECTOR_SIZE = 1024
    # The side of a tile, in the photo's pixels, that the detector sees at that size. 0 tiles only panoramas.
    cfg.MODEL.PARTCOUNT.TILE_SIZE = 0
    # The working threshold: objects that score at least this are counted and returned.
    # Weaker ones, down to MODEL.RETINANET.SCORE_THRESH_TEST, serve only to compute AP.
    cfg.MODEL.PARTCOUNT.SCORE_THRESH = 0.7
    # What learns: "both", "detector" or "counter". The other half is frozen.
    cfg.MODEL.PARTCOUNT.TRAIN = "both"

    add_proposals_config(cfg)

    # A detection's score learns its box's overlap with the truth, not 1, so that NMS keeps the better box.
    cfg.MODEL.RETINANET.QUALITY_SCORES = False

    cfg.MODEL.TIMM = CN()
    # The timm model that build_timm_fpn_backbone uses, or whose weights go into Detectron2's ResNet.
    cfg.MODEL.TIMM.NAME = "mobilenetv3_large_100.ra_in1k"
    # Start from its ImageNet weights, which are downloaded once.
    cfg.MODEL.TIMM.PRETRAINED = True
    # Keep ImageNet's BatchNorm statistics, for batches that are too small to give their own.
    cfg.MODEL.TIMM.FREEZE_BN = False
    # The least epsilon of the BatchNorm layers that learn. Without it, MobileNetV4 runs wild on a few photos.
    cfg.MODEL.TIMM.BN_EPS = 0.0
    # More arguments for timm.create_model, such as `dynamic_img_size: True` for a ViT.
    cfg.MODEL.TIMM.ARGS = CN(new_allowed=True)
    # Add P6 and P7 above a timm model's pyramid.
    cfg.MODEL.FPN.P6_P7 = False

    counter = cfg.MODEL.COUNTER = CN()
    # A name in COUNTER_REGISTRY: "MSRCounter", "DRCounter" or "DensityCounter".
    counter.NAME = "DRCounter"
    # Where its features come from: "own", a backbone of its own on each crop; "shared", the detector's backbone
    # on each crop; or "detector", crops of the first of IN_FEATURES in the detector's pyramid of the whole photo.
    counter.FEATURES = "own"
    # Its own backbone. These nodes mean what they do under MODEL.
    counter.BACKBONE = cfg.MODEL.BACKBONE.clone()
    counter.TIMM = cfg.MODEL.TIMM.clone()
    counter.FPN = cfg.MODEL.FPN.clone()
    # The pyramid levels that the head reads, finest first.
    counter.IN_FEATURES = ["p3"]
    # Channels of the head's convolutions.
    counter.CONV_DIM = 256
    # Height and width that each crop is resampled to. Multiples of the backbone's largest stride.
    counter.CROP_SIZE = (640, 640)
    # Context around the box on each side, as a share of its width and height.
    counter.MARGIN = 0.0
    # Let neighbouring objects compete for each dot, so that no part is counted twice.
    counter.SHARE_PARTS = False
    # The boxes that it trains on: "labels", or "detector" for the detector's true positives.
    counter.TRAIN_BOXES = "detector"
    # Standard deviation of the shift of each side of those boxes, as a share of their size.
    counter.BOX_JITTER = 0.0
    # Crops in each training step, per process.
    counter.CROPS_PER_BATCH = 8
    # D+R: sigmas (x, y), in cells, of the targets of the four intermediate maps and the final one.
    # A single pair trains the final map alone.
    counter.MAP_SIGMAS = [[2.0, 2.0], [1.67, 1.67], [1.67, 1.0], [1.0, 1.67], [1.0, 1.0]]

    # Training sees windows of this height and width, in the detector's pixels; () is the whole photo.
    cfg.INPUT.WINDOW = ()
    # The range of the random zoom.
    cfg.INPUT.ZOOM = (0.8, 1.25)
    # The largest random rotation, in degrees.
    cfg.INPUT.ROTATION = 0.0
    # Strength of the random changes of light, colour and sharpness; 0.0 turns them off.
    cfg.INPUT.COLOUR_JITTER = 1.0
    # The share of the windows that are turned grey, so that the model also counts in grey photos.
    cfg.INPUT.GREY = 0.0
    # The share of the detector's windows that are blended with another, and show the objects of both.
    cfg.INPUT.MIXUP = 0.0

    # How often each of DATASETS.TRAIN is drawn from; () draws all photos alike.
    cfg.DATALOADER.SHARES = ()
    # The same while the counter learns alone.
    cfg.DATALOADER.COUNTER_SHARES = ()
    # Decoded photos that each loading process keeps in memory, in megabytes.
    cfg.DATALOADER.CACHE_MB = 1500

    # With MODEL.PARTCOUNT.TRAIN "both", train_net.py gives the detector this share of MAX_ITER, then
    # freezes its best checkpoint and gives the counter the rest. 0.0 trains the two together.
    cfg.SOLVER.DETECTOR_SHARE = 0.0
    # Each stage ends with the mean of its weights over this last share of its steps.
    cfg.SOLVER.AVERAGE_SHARE = 0.0
    # Muon trains the weights that mix channels, and AdamW only the rest.
    cfg.SOLVER.MUON = False
    # The counter's learning rate, as a multiple of BASE_LR.
    cfg.SOLVER.COUNTER_LR_FACTOR = 1.0
    # The clip on the norm of the detector's gradient, and of the counter's; of both together if they share a backbone.
    # (CLIP_GRADIENTS clips each parameter alone.)
    cfg.SOLVER.MAX_GRAD_NORM = 5.0
