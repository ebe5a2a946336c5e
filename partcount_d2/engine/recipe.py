"""Derives a config from labels: the counter's kind, the detector's scale and anchors, and the crop."""

from pathlib import Path

import numpy as np
from detectron2.config import CfgNode, get_cfg

from ..config import add_partcount_config
from ..inference.model_folder import CONFIG, WEIGHTS
from ..inference.tiling import detector_scale
from ..labels.model import Labels, Object, Photo, boxes_of
from ..labels.spacing import dot_spacing
from ..metrics.matching import box_iou
from ..modeling.counters.base import counter_class
from .label_split import objects_of
from .loading import read_saved_config

_PACKAGE = Path(__file__).parents[1]
# A wheel has the configs inside the package, and a checkout beside it.
_CONFIGS = _PACKAGE / "configs" if (_PACKAGE / "configs").is_dir() else _PACKAGE.parent / "configs"

_OBJECT_SIZE = 80  # the root of a typical box's area, in the detector's pixels
_THINNEST = 20  # the short side of a thin box, likewise
_LARGEST_VIEW, _TILE_VIEW = 3072, 1024  # the detector's pixels along a whole photo, and along a tile
_NEVER_TILED = 1_000_000  # a tile that holds any photo
_PART_SPACING = 13  # between neighbouring dots, in a crop's pixels: about three cells of the density map
_CROP_AREAS = (128 * 96, 448 * 320)
_STRIDE = 32


def derive_config(labels: Labels, start: Path | None = None) -> CfgNode:
    """The light config, or that of the model folder `start`, fitted to the training labels."""
    objects = objects_of(labels.photos)
    dotted = [obj for obj in objects if obj.parts is not None]
    # A dotted object teaches far more than a counted one.
    with_dots = 4 * len(dotted) >= sum(obj.count is not None for obj in objects)
    cfg = light = light_config("light_density" if with_dots else "light_msr")
    if start:
        cfg = _continued(read_saved_config(start / CONFIG), light)
        cfg.MODEL.WEIGHTS = str(start / WEIGHTS)
    cfg.MODEL.RETINANET.NUM_CLASSES = len(labels.categories)
    if any(photo.exhaustive for photo in labels.photos):
        cfg.MODEL.PARTCOUNT.TRAIN = "both"
        _fit_detector(cfg, labels.photos, trained=bool(start))
    else:  # no photo would show the detector background, so it stays as it is
        cfg.MODEL.PARTCOUNT.TRAIN = "counter"
    cfg.INPUT.WINDOW = _window(cfg, labels.photos)
    cfg.MODEL.COUNTER.CROP_SIZE = _crop_size(objects, cfg.MODEL.COUNTER.MARGIN)
    set_schedule(cfg, len(labels.photos))
    if _are_thin_and_tilted(dotted):
        cfg.INPUT.ROTATION = 0.0  # the box of a turned diagonal does not follow from its box before
        # A box on a piece of a spike must score below the whole, so no anchor is left without a target.
        cfg.MODEL.RETINANET.IOU_THRESHOLDS = [0.4, 0.4]
    return cfg


def photo_scale(cfg: CfgNode, photo: Photo) -> float:
    """From the photo's pixels to the detector's."""
    settings = cfg.MODEL.PARTCOUNT
    return detector_scale((photo.width, photo.height), settings.DETECTOR_SIZE, settings.TILE_SIZE)


def is_tiled(cfg: CfgNode, photo: Photo) -> bool:
    return round(photo_scale(cfg, photo) * max(photo.width, photo.height)) > cfg.MODEL.PARTCOUNT.DETECTOR_SIZE


def useful_scale(cfg: CfgNode, photo: Photo) -> float:
    """The share of the photo's resolution that training can use: the detector's, or that of its smaller crops."""
    if cfg.MODEL.PARTCOUNT.TILE_SIZE and is_tiled(cfg, photo):
        return 1.0  # TILE_SIZE is in the photo's own pixels
    scale = photo_scale(cfg, photo)
    if counted := [obj for obj in photo.objects if obj.count is not None]:
        frames = _sides(counted) * (1 + 2 * cfg.MODEL.COUNTER.MARGIN)
        scale = max(scale, np.percentile(np.sqrt(np.prod(cfg.MODEL.COUNTER.CROP_SIZE) / frames.prod(1)), 75))
    return float(scale)


def places_dots(cfg: CfgNode) -> bool:
    return "parts" in counter_class(cfg).outputs


def light_config(name: str) -> CfgNode:
    cfg = get_cfg()
    add_partcount_config(cfg)
    cfg.merge_from_file(str(_CONFIGS / f"{name}.yaml"), allow_unsafe=False)
    return cfg


def _continued(cfg: CfgNode, light: CfgNode) -> CfgNode:
    """A trained model's config, without what belonged to its own data. Its counter's head must suit the labels."""
    cfg.DATALOADER, cfg.TEST = light.DATALOADER, light.TEST
    if places_dots(cfg) != places_dots(light):
        counter = cfg.MODEL.COUNTER
        if len(counter.IN_FEATURES) == len(light.MODEL.COUNTER.IN_FEATURES) or not places_dots(light):
            counter.NAME, counter.SHARE_PARTS = light.MODEL.COUNTER.NAME, light.MODEL.COUNTER.SHARE_PARTS
        else:
            cfg.MODEL.COUNTER = light.MODEL.COUNTER
    cfg.SOLVER.BASE_LR = min(cfg.SOLVER.BASE_LR, light.SOLVER.BASE_LR / 3)
    return cfg


def set_schedule(cfg: CfgNode, photos: int) -> None:
    solver = cfg.SOLVER
    solver.MAX_ITER = max(8000, 100 * photos)  # more steps would only learn the photos by heart
    solver.WARMUP_ITERS = solver.MAX_ITER // 50
    solver.DETECTOR_SHARE, solver.AVERAGE_SHARE = 0.5, 0.4
    cfg.TEST.EVAL_PERIOD = 0


def _fit_detector(cfg: CfgNode, photos: list[Photo], trained: bool) -> None:
    """A `trained` detector keeps its scale and its anchors if they nearly suit the labels."""
    settings, before = cfg.MODEL.PARTCOUNT, cfg.clone()
    settings.DETECTOR_SIZE, settings.TILE_SIZE = _detector_view(photos)
    sides, sides_before = _seen_sides(cfg, photos), _seen_sides(before, photos)
    if trained and 0.7 < np.median(sides / sides_before) < 1.4 and _anchors_fit(cfg, sides_before):
        cfg.MODEL.PARTCOUNT = before.MODEL.PARTCOUNT
    else:
        _set_anchors(cfg, sides, keep_number=trained)
    cfg.MODEL.RETINANET.NMS_THRESH_TEST = _nms_threshold(photos)


def _detector_view(photos: list[Photo]) -> tuple[int, int]:
    """DETECTOR_SIZE and TILE_SIZE. Photos stay whole where they can: then their resolution may change later."""
    # A narrow photo that one object nearly spans is no panorama.
    whole = any(
        detector_scale((photo.width, photo.height), 1) * max(photo.width, photo.height) > 1.001
        and (_sides(photo.objects) > min(photo.width, photo.height)).any()
        for photo in photos
    )
    tile = _NEVER_TILED if whole else 0
    frames = [1 / detector_scale((photo.width, photo.height), 1, tile) for photo in photos]
    shares = np.concatenate([_sides(photo.objects) / frame for photo, frame in zip(photos, frames, strict=True)])
    frame = float(np.median(frames))
    size = max(_OBJECT_SIZE / np.median(np.sqrt(shares.prod(1))), _THINNEST / np.percentile(shares.min(1), 10))
    # Enlarging a photo adds no detail, but up to twice it gives small objects more anchors.
    size = min(size, 2 * frame)
    if size > _LARGEST_VIEW:
        return _TILE_VIEW, round(_TILE_VIEW * frame / size)
    return whole_strides(max(160, size)), tile


def _seen_sides(cfg: CfgNode, photos: list[Photo]) -> np.ndarray:
    """The boxes' widths and heights in the detector's pixels."""
    return np.concatenate([_sides(photo.objects) * photo_scale(cfg, photo) for photo in photos])


def _set_anchors(cfg: CfgNode, sides: np.ndarray, keep_number: bool) -> None:
    """Even steps through the boxes' sizes and shapes. `keep_number` lets a trained head keep its weights."""
    anchors, levels = cfg.MODEL.ANCHOR_GENERATOR, len(cfg.MODEL.RETINANET.IN_FEATURES)
    small, large = np.percentile(np.sqrt(sides.prod(1)), [3, 97])
    spare = max(1, np.sqrt(3 * small / large))  # room for other distances, where all boxes are alike
    sizes = np.geomspace(small / spare, large * spare, levels * len(anchors.SIZES[0]))
    flat, tall = np.percentile(sides[:, 1] / sides[:, 0], [7, 93])
    shapes = len(anchors.ASPECT_RATIOS[0]) if keep_number else int(np.clip(1 + np.ceil(np.log2(tall / flat)), 3, 5))
    anchors.SIZES = sizes.round(1).reshape(levels, -1).tolist()
    anchors.ASPECT_RATIOS = [np.geomspace(flat, tall, shapes).round(3).tolist()]


def _anchors_fit(cfg: CfgNode, sides: np.ndarray) -> bool:
    """Whether nine boxes in ten have an anchor of nearly their size and shape."""
    anchors = cfg.MODEL.ANCHOR_GENERATOR
    sizes, roots = np.concatenate(anchors.SIZES), np.sqrt(np.concatenate(anchors.ASPECT_RATIOS))
    shapes = np.array([(0, 0, size / root, size * root) for size in sizes for root in roots])
    boxes = np.hstack([np.zeros_like(sides), sides])
    return bool(np.percentile(box_iou(boxes, shapes).max(1), 10) >= 0.65)


def _window(cfg: CfgNode, photos: list[Photo]) -> tuple[int, int]:
    """Room for a large object and its surroundings, but no more than the photos fill."""
    wanted = np.clip(1.7 * np.percentile(_seen_sides(cfg, photos).max(1), 90), 256, 640)
    filled = np.max([np.array([photo.height, photo.width]) * photo_scale(cfg, photo) for photo in photos], 0)
    height, width = np.minimum(wanted, filled)
    return whole_strides(height), whole_strides(width)


def _are_thin_and_tilted(dotted: list[Object]) -> bool:
    """Whether, in a quarter of the objects, the dots lie along a diagonal of the box."""
    dots = [obj.parts for obj in dotted if obj.parts is not None and len(obj.parts) > 4 and obj.parts.std(0).all()]
    return bool(dots) and bool(np.percentile([abs(np.corrcoef(one.T)[0, 1]) for one in dots], 75) > 0.8)


def _nms_threshold(photos: list[Photo]) -> float:
    """High enough to keep nearly all pairs of true boxes that overlap."""
    boxes = [boxes_of(photo.objects) for photo in photos if photo.objects]
    nearest = np.concatenate([(box_iou(own, own) - np.eye(len(own))).max(1) for own in boxes])
    return round(float(np.clip(np.percentile(nearest, 95), 0.4, 0.6)), 2)


def _crop_size(objects: list[Object], margin: float) -> tuple[int, int]:
    """Height and width that each keep apart the parts of an object that is large in that direction."""
    counted = [obj for obj in objects if obj.count is not None]
    spacings_across = _sides(counted) / np.array([[_spacing(obj)] for obj in counted])
    size = _PART_SPACING * (1 + 2 * margin) * np.percentile(spacings_across, 80, axis=0)
    width, height = size * np.sqrt(np.clip(size.prod(), *_CROP_AREAS) / size.prod())
    return whole_strides(height), whole_strides(width)


def _spacing(obj: Object) -> float:
    """Between neighbouring parts, in pixels. Without dots, they are taken to fill half of the box."""
    if obj.parts is not None and len(obj.parts) > 1:
        return max(1.0, dot_spacing(obj.parts))
    return float(np.sqrt(_sides([obj]).prod() / 2 / max(1, obj.count or 0)))


def _sides(objects: list[Object]) -> np.ndarray:
    boxes = boxes_of(objects)
    return (boxes[:, 2:] - boxes[:, :2]).clip(1)


def whole_strides(length: float) -> int:
    return _STRIDE * max(2, round(float(length) / _STRIDE))
