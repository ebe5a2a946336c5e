"""`partcount train`: from a user's labels to a model folder, by a deadline."""

import json
import logging
import shutil
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from hashlib import sha256
from math import ceil
from pathlib import Path
from time import monotonic

from detectron2.config import CfgNode
from detectron2.data import DatasetCatalog, MetadataCatalog
from detectron2.utils.env import seed_all_rng

from ..data.catalog import register_labels
from ..errors import InputError
from ..inference.model_folder import WEIGHTS, ModelInfo, OutlinerInfo, Source, read_info
from ..inference.scoring import figures_of
from ..labels.model import Labels
from ..labels.to_coco import to_coco
from ..metrics.summary import Figures, Outcome
from ..modeling.proposals import proposes_masks
from ..photos import require_photos
from ..report.page import write_report
from .divergence import stopping_on_nan
from .export import SEEN_PHOTOS, publish, require_free, write_model
from .label_split import Split, objects_of, split_labels, teaches_outlines
from .mask_recipe import derive_mask_config
from .recipe import derive_config, is_tiled, photo_scale, places_dots, useful_scale
from .run_folder import run_folder
from .run_record import RunRecord, save_run_record
from .timed_trainer import Pacer, TimedTrainer
from .working_copies import working_copy

VALIDATION_PAGE = "validation.html"
_TRAIN_LABELS, _VAL_LABELS = "train.json", "val.json"
_NAN_REMEDY = "Another attempt sees other views of the photos. If it stops too, look at the labels: `partcount check`."


@dataclass
class Job:
    labels: Labels
    source: Path  # where they were read from
    out: Path
    deadline: float  # by time.monotonic; it moves forward if part of the training is done already
    val: Labels | None = None
    start: Path | None = None  # the model folder to go on from


@dataclass
class Trained:
    info: ModelInfo
    figures: Figures  # on the validation photos
    steps: dict[str, int]


def train_model(job: Job, say: Callable[[str], None], show: Callable[[str], None]) -> Trained:
    """`say` gets lines for the user to keep, and `show` what is being done at the moment."""
    require_free(job.out)
    split = _split(job)
    cfg = (derive_mask_config if teaches_outlines(split.train) else derive_config)(split.train, job.start)
    say(_plan(split, cfg))
    with run_folder(job.out, _identity(job, split, cfg), say) as run:
        with _quiet():
            trainer = _prepare(job, split, cfg, run, show)
            if (left := trainer.share_left) < 1:
                say(f"Going on from the checkpoint in {run}, with {left:.0%} of the training to do.")
                job.deadline -= (1 - left) * max(0, job.deadline - monotonic())
            with stopping_on_nan(trainer.network, _NAN_REMEDY):
                trainer.train_until(Pacer(job.deadline, left * _steps_to_finish(split.val)), show)
        save_run_record(trainer.config_as_run(), _record(job, split, run))
        return _finish(job.out, split, run, {name: n for name, n in trainer.steps_taken.items() if n}, show)


def _finish(out: Path, split: Split, run: Path, steps: dict[str, int], show: Callable[[str], None]) -> Trained:
    """The model appears as `out` only when it is whole."""
    show("Checking the model on the validation photos")
    place, folder = out.resolve(), run / "model"
    shutil.rmtree(folder, ignore_errors=True)  # of an attempt that was killed
    folder.mkdir()
    info, outcomes = write_model(run, folder)
    for name, labels in (_TRAIN_LABELS, split.train), (_VAL_LABELS, split.val):
        _write_labels(labels, folder / name, place)
    show("Writing the validation page")
    trained = Trained(info, figures_of(outcomes, info), steps)
    _write_page(folder, place.name, trained, split.val, outcomes)
    publish(folder, out)
    return trained


def _split(job: Job) -> Split:
    require_photos(job.labels, job.source)
    if job.val:
        require_photos(job.val, "--val")
    seen, classes = [], []
    if job.start:
        _require_same_kind(job.start, job.labels, job.source)
        classes = read_info(job.start).categories
        seen = (job.start / SEEN_PHOTOS).read_text().split() if (job.start / SEEN_PHOTOS).exists() else []
    split = split_labels(job.labels, job.val, job.source, seen, classes)
    if not any(photo.exhaustive for photo in split.train.photos) and len(classes) != len(split.train.categories):
        raise InputError(
            f"{job.source}: no photo has a box on every object, so the detector cannot learn what is background. "
            "Box every object in some photos, or keep the detector of a model with these classes: --from MODEL."
        )
    return split


def _require_same_kind(start: Path, labels: Labels, source: Path) -> None:
    outlines = isinstance(read_info(start), OutlinerInfo)
    if outlines != teaches_outlines(labels):
        does, needs = ("outlines objects", "masks and no parts") if outlines else ("counts parts", "dots or counts")
        raise InputError(f"--from {start.name} {does}, so {source} must have {needs}. Leave out --from.")


def _identity(job: Job, split: Split, cfg: CfgNode) -> str:
    """What a checkpoint must have been trained from, to be gone on with. Only --minutes may change."""
    settings = cfg.clone()
    settings.MODEL.DEVICE = settings.MODEL.WEIGHTS = ""
    labels = [to_coco(side, job.out.resolve(), "") for side in (split.train, split.val)]
    start = (job.start / WEIGHTS).read_bytes() if job.start else b""
    return sha256(json.dumps([labels, split.seen, settings.dump()]).encode() + start).hexdigest()


def _plan(split: Split, cfg: CfgNode) -> str:
    lines = {"Classes": ", ".join(category.name for category in split.train.categories)}
    lines |= _outlining_plan(split, cfg) if proposes_masks(cfg) else _counting_plan(split, cfg)
    return "\n".join(f"{name:<15}{line}" for name, line in lines.items())


def _outlining_plan(split: Split, cfg: CfgNode) -> dict[str, str]:
    sides = {"Training": split.train.photos, "Validation": split.val.photos}
    return {name: f"{len(photos)} photos, {len(objects_of(photos))} masks" for name, photos in sides.items()} | {
        "Model": "outlines objects and counts no parts, as the labels have none; "
        f"sees photos at {cfg.MODEL.PROPOSALS.ENLARGE:.0%} of their size"
    }


def _counting_plan(split: Split, cfg: CfgNode) -> dict[str, str]:
    def amounts(labels: Labels) -> str:
        objects = objects_of(labels.photos)
        dotted = sum(obj.parts is not None for obj in objects)
        only_counted = sum(obj.count is not None for obj in objects) - dotted
        return f"{len(labels.photos)} photos, {len(objects)} objects: {dotted} dotted, {only_counted} with only a count"

    height, width = cfg.MODEL.COUNTER.CROP_SIZE
    learns_from = "the dotted objects" if places_dots(cfg) else "the counts; it will place no dots"
    detector = f"sees photos {cfg.MODEL.PARTCOUNT.DETECTOR_SIZE} px long"
    if any(is_tiled(cfg, photo) for photo in split.train.photos):
        detector = f"sees photos in tiles, at {photo_scale(cfg, split.train.photos[0]):.0%} of their size"
    if cfg.MODEL.PARTCOUNT.TRAIN == "counter":
        detector = "stays that of --from, as no photo has a box on every object"
    return {
        "Training": amounts(split.train),
        "Validation": amounts(split.val),
        "Detector": detector,
        "Counter": f"{cfg.MODEL.COUNTER.NAME} on crops of {width}x{height} px, learns from {learns_from}",
    }


def _prepare(job: Job, split: Split, cfg: CfgNode, run: Path, show: Callable[[str], None]) -> TimedTrainer:
    """Reads every photo, so that a damaged one stops the run before it has cost anything."""
    photos, copies, begun = split.train.photos + split.val.photos, [], monotonic()
    for number, photo in enumerate(photos, 1):
        show(f"Reading photo {number} of {len(photos)}")
        # MaskMapper shrinks photos itself.
        scale = useful_scale(cfg, photo) if number <= len(split.train.photos) and not proposes_masks(cfg) else 1
        copies.append(working_copy(photo, scale, run / f"{number}.jpg"))
        spent = monotonic() - begun
        if spent > 5 and (needed := 2 * spent * len(photos) / number) > job.deadline - begun:
            raise InputError(
                f"{job.source}: reading its {len(photos)} photos would take over half of the time. "
                f"Give --minutes {ceil(2 * needed / 60) + 1} or more."
            )
    _write_labels(split.val, run / _VAL_LABELS, run)

    show("Loading the starting weights")
    name = str(run / _TRAIN_LABELS)
    cfg.DATASETS.TRAIN, cfg.DATASETS.TEST, cfg.OUTPUT_DIR = (name,), (), str(run)
    register_labels(name, lambda: replace(split.train, photos=copies[: len(split.train.photos)]))
    seed_all_rng(cfg.SEED)
    try:
        trainer = TimedTrainer(cfg)
    finally:  # the loaders have their records
        DatasetCatalog.remove(name)
        MetadataCatalog.remove(name)
    trainer.resume_or_load(resume=True)
    trainer.cfg.DATASETS.TEST = (_VAL_LABELS,)
    return trainer


def _steps_to_finish(val: Labels) -> float:
    """Export, validation and the page, in training steps that take as long."""
    megapixels = sum(photo.width * photo.height for photo in val.photos) / 1e6
    return 60 + len(val.photos) + 0.4 * megapixels + 0.1 * len(objects_of(val.photos))


def _record(job: Job, split: Split, run: Path) -> RunRecord:
    """A model keeps the credit and the licence of the one that it started from."""
    earlier = read_info(job.start).trained_on if job.start else []
    return RunRecord(
        categories=split.train.categories,
        trained_on=[*earlier, Source(name=job.source.resolve().name, photos=len(split.train.photos))],
        val_labels=run / _VAL_LABELS,
        choose_threshold=True,
        seen_photos=split.seen,
    )


def _write_labels(labels: Labels, path: Path, final_folder: Path) -> None:
    path.write_text(json.dumps(to_coco(labels, final_folder, "Labels used by partcount train")), encoding="utf-8")


def _write_page(folder: Path, name: str, trained: Trained, val: Labels, outcomes: list[Outcome]) -> None:
    predicted = [
        replace(photo, objects=sorted(outcome.objects, key=lambda obj: obj.box))
        for photo, outcome in zip(val.photos, outcomes, strict=True)
    ]
    write_report(
        folder / VALIDATION_PAGE,
        f"{name} on its validation photos",
        replace(val, photos=predicted),
        truth=val,
        outlines=isinstance(trained.info, OutlinerInfo),
        figures=trained.figures,
        facts={
            "Trained on": ", ".join(f"{source.name} ({source.photos} photos)" for source in trained.info.trained_on),
            "Steps": ", ".join(f"{half} {steps}" for half, steps in trained.steps.items()),
            "Threshold": f"{trained.info.score_threshold:g}",
        },
    )


@contextmanager
def _quiet() -> Iterator[None]:
    """Detectron2 and PyTorch warn of their own internals, and of each weight that a new head replaces."""
    logging.disable(logging.WARNING)
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        logging.disable(logging.NOTSET)
