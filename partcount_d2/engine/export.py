"""From a training run to a model folder."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from detectron2.config import CfgNode
from safetensors.torch import save

from ..errors import InputError
from ..inference.intervals import bounds, calibrate
from ..inference.model_folder import CONFIG, WEIGHTS, CounterInfo, ModelInfo, OutlinerInfo, write_info
from ..inference.predictor import Predictor
from ..inference.scoring import figures_of, predict_labelled
from ..labels.model import Labels
from ..labels.options import NO_OPTIONS, LabelOptions
from ..labels.reading import read_labels
from ..metrics.summary import Outcome
from ..modeling import MaskProposer, PartCounter
from .loading import build_trained_model, read_saved_config
from .onnx_export import write_graphs
from .run_record import TRAINED_CONFIG, RunRecord, read_run_record
from .stages import BEST
from .threshold import LOWEST_THRESHOLD, choose_threshold

SEEN_PHOTOS = "seen_photos.txt"


def export_run(run: Path, out: Path, val: Path | None = None, options: LabelOptions = NO_OPTIONS) -> ModelInfo:
    """Write the run's best weights to `out`, with their figures and their interval on `val`."""
    with new_folder(out) as folder:
        return write_model(run, folder, val, options)[0]


def require_free(out: Path) -> None:
    if os.path.lexists(out) and (not out.is_dir() or any(out.iterdir())):
        raise InputError(f"{out} is already there, and will not be replaced. Move it away, or choose another --out.")


@contextmanager
def new_folder(out: Path) -> Iterator[Path]:
    """A folder to fill, which appears as `out` only when it is whole."""
    require_free(out)
    place = out.resolve()
    place.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=place.parent, prefix=".partcount-") as scratch:
        folder = Path(scratch, "model")
        folder.mkdir()
        yield folder
        publish(folder, out)


def publish(folder: Path, out: Path) -> None:
    require_free(out)
    place = out.resolve()
    if place.exists():  # Windows cannot rename onto an empty folder
        place.rmdir()
    folder.rename(place)


def write_model(
    run: Path, folder: Path, val: Path | None = None, options: LabelOptions = NO_OPTIONS
) -> tuple[ModelInfo, list[Outcome]]:
    """Fill an empty folder. Also returns what the model made of each validation photo."""
    config, weights = _first_of(run, TRAINED_CONFIG, CONFIG), _first_of(run, f"{BEST}.pth", "model_final.pth")
    cfg, record = read_saved_config(config), read_run_record(run)
    if val is None:
        val, options = record.val_labels, options.over(record.val_options)
    labels = read_labels(val, options) if val else None
    if labels and not record.categories:
        record.categories = labels.categories
    if len(record.categories) != cfg.MODEL.RETINANET.NUM_CLASSES:
        raise InputError(f"{run}: the names of its classes are unknown. Give labels that list them as --val.")

    cfg.MODEL.DEVICE = "cpu"
    model = build_trained_model(cfg, weights)
    info = _describe(cfg, model, record)
    if isinstance(model, PartCounter):
        _require_trained(model, weights)
    (folder / WEIGHTS).write_bytes(save({key: value.contiguous() for key, value in model.state_dict().items()}))
    write_graphs(model, folder)
    write_info(folder, info)
    outcomes = []
    if val and labels:
        if record.choose_threshold:
            info.score_threshold = cfg.MODEL.PARTCOUNT.SCORE_THRESH = _threshold(Predictor(folder), labels, val)
            write_info(folder, info)
        outcomes = _validate(folder, info, labels, val)
    (folder / CONFIG).write_text(_portable(cfg), encoding="utf-8")
    if record.seen_photos:
        (folder / SEEN_PHOTOS).write_text("".join(f"{digest}\n" for digest in record.seen_photos))
    return info, outcomes


def _first_of(run: Path, *names: str) -> Path:
    for name in names:
        if (run / name).exists():
            return run / name
    raise InputError(f"{run}: not a finished run: it has no {' or '.join(names)}")


def _require_trained(model: PartCounter, weights: Path) -> None:
    for half, steps in zip(("detector", "counter"), model.steps_trained.tolist(), strict=True):
        if not steps:
            raise InputError(f"{weights}: its {half} was never trained. Train it, with these weights as MODEL.WEIGHTS.")


def _describe(cfg: CfgNode, model: PartCounter | MaskProposer, record: RunRecord) -> ModelInfo:
    licences = sorted({source.licence for source in record.trained_on if source.licence})
    shared = {
        "categories": record.categories,
        "score_threshold": cfg.MODEL.PARTCOUNT.SCORE_THRESH,
        "channel_order": cfg.INPUT.FORMAT,
        "trained_on": record.trained_on,
        "licence": "; ".join(licences) or None,
    }
    if isinstance(model, MaskProposer):
        shared["categories"] = [replace(category, part=None) for category in record.categories]
        return OutlinerInfo(**shared, candidate_threshold=model.min_score, outlines=model.settings)
    return CounterInfo(
        **shared,
        candidate_threshold=cfg.MODEL.RETINANET.SCORE_THRESH_TEST,
        detector_size=cfg.MODEL.PARTCOUNT.DETECTOR_SIZE,
        tile_size=cfg.MODEL.PARTCOUNT.TILE_SIZE,
        crop_size=cfg.MODEL.COUNTER.CROP_SIZE,
        crop_margin=cfg.MODEL.COUNTER.MARGIN,
        shares_parts=cfg.MODEL.COUNTER.SHARE_PARTS,
        counts_on_features=bool(model.counts_on_features),
    )


def _portable(cfg: CfgNode) -> str:
    """The config as YAML, without this machine's device or its folders."""
    cfg = cfg.clone()
    del cfg.MODEL["DEVICE"]
    for split in ("TRAIN", "TEST"):
        cfg.DATASETS[split] = [Path(name).name for name in cfg.DATASETS[split]]
    return cfg.dump()


def _threshold(predictor: Predictor, labels: Labels, source: Path) -> float:
    predictor.min_score = LOWEST_THRESHOLD
    return choose_threshold(list(predict_labelled(predictor, labels, source)), predictor.info.score_threshold)


def _validate(folder: Path, info: ModelInfo, labels: Labels, source: Path) -> list[Outcome]:
    outcomes = list(predict_labelled(Predictor(folder), labels, source))
    info.interval = calibrate([pair for outcome in outcomes for pair in outcome.matches()])
    info.validated_on = source.name
    info.validation = {
        task: {name: round(value, 3) for name, value in figures.items()}
        for task, figures in figures_of(outcomes, info).items()
    }
    write_info(folder, info)
    return [replace(o, objects=[replace(x, interval=bounds(x, info.interval)) for x in o.objects]) for o in outcomes]
