"""Plain photos of red discs with their masks, and a MaskProposer that learns them in seconds."""

import json

import cv2
import numpy as np
from helpers import load_config
from PIL import Image

from partcount_d2.labels.masks import LocalMask
from partcount_d2.labels.model import Category, Labels, Photo
from partcount_d2.labels.to_coco import to_coco

TINY_PROPOSER = {
    "MODEL.DEVICE": "cpu",
    "MODEL.TIMM.NAME": "test_resnet",
    "MODEL.TIMM.PRETRAINED": False,
    "MODEL.BACKBONE.FREEZE_AT": 0,
    "MODEL.PROPOSALS.CONV_DIM": 8,
    "MODEL.PROPOSALS.FC_DIM": 48,
    "MODEL.PROPOSALS.WINDOWS_PER_BATCH": (32, 48, 16),
    "INPUT.WINDOW": (96, 96),
    "INPUT.ZOOM": (0.9, 1.1),
    "INPUT.COLOUR_JITTER": 0.0,
    "DATALOADER.SHARES": (),
    "SOLVER.IMS_PER_BATCH": 3,
}


def tiny_proposer(name="apples", overrides=None):
    return load_config(name, TINY_PROPOSER | (overrides or {}))


def discs(seed, columns=3, rows=2, cell=48, radii=(9, 13)):
    """One disc somewhere in each cell of a grid. Returns the pixels and the objects."""
    random = np.random.default_rng(seed)
    width, height = columns * cell, rows * cell
    pixels, objects = (random.integers(0, 50, (height, width, 3)) + np.array([30, 110, 30])).astype(np.uint8), []
    for top in range(0, height, cell):
        for left in range(0, width, cell):
            radius = int(random.integers(*radii))
            centre = random.integers(radius + 2, cell - radius - 2, 2).tolist()
            mask = cv2.circle(np.zeros((cell, cell), np.uint8), centre, radius, 1, -1).astype(bool)
            pixels[top : top + cell, left : left + cell][mask] = (220, 40, 30)
            objects.append(LocalMask(mask, left, top).to_object(width, height))
    return pixels, objects


def write_discs(folder, seeds, **options):
    folder.mkdir(parents=True, exist_ok=True)
    photos = []
    for seed in seeds:
        pixels, objects = discs(seed, **options)
        photos.append(Photo(folder / f"{seed}.png", *pixels.shape[1::-1], objects))
        Image.fromarray(pixels).save(photos[-1].path)
    (folder / "labels.json").write_text(json.dumps(to_coco(Labels([Category("disc")], photos), folder, "Synthetic")))
    return folder / "labels.json"
