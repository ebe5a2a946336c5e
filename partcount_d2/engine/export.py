"""From a training run to a model folder."""

from pathlib import Path
from tempfile import TemporaryDirectory

from detectron2.config import CfgNode
from safetensors.torch import save

from ..errors import InputError
from ..inference.intervals import calibrate
from ..inference.model_folder import CONFIG, WEIGHTS, ModelInfo, write_info
from ..inference.predictor import Predictor
from ..inference.scoring import predict_labelled
from ..labels.coco import read_coco
from ..labels.model import Labels
from ..metrics.summary import summarise
from .loading import build_trained_model, read_saved_config
from .onnx_export import write_graphs
from .run_record import TRAINED_CONFIG, RunRecord, read_run_record
from .stages import BEST


def export_run(run: Path, out: Path, val: Path | None = None, images: Path | None = None) -> ModelInfo:
    """Write the run's best weights to `out`, with their figures and their interval on `val`."""
    if out.exists() and (not out.is_dir() or any(out.iterdir())):
        raise InputError(f"{out} is already there, and will not be replaced. Move it away, or choose another --out.")
    config, weights = _first_of(run, TRAINED_CONFIG, CONFIG), _first_of(run, f"{BEST}.pth", "model_final.pth")
    cfg, record = read_saved_config(config), read_run_record(run)
    if val is None:
        val, images = record.val_labels, images or record.val_images
    labels = read_coco(val, images) if val else None
    if labels and not record.categories:
        record.categories = labels.categories
    if len(record.categories) != cfg.MODEL.RETINANET.NUM_CLASSES:
        raise InputError(f"{run}: the names of its classes are unknown. Give labels that list them as --val.")

    cfg.MODEL.DEVICE = "cpu"
    model, info = build_trained_model(cfg, weights), _describe(cfg, record)
    for half, steps in zip(("detector", "counter"), model.steps_trained.tolist(), strict=True):
        if not steps:
            raise InputError(f"{weights}: its {half} was never trained. Train it, with these weights as MODEL.WEIGHTS.")
    out.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=out.parent, prefix=".partcount-") as scratch:
        folder = Path(scratch, "model")  # it appears as `out` only when whole
        folder.mkdir()
        (folder / WEIGHTS).write_bytes(save({key: value.contiguous() for key, value in model.state_dict().items()}))
        (folder / CONFIG).write_text(_portable(cfg), encoding="utf-8")
        write_graphs(model, folder)
        write_info(folder, info)
        if val and labels:
            _validate(folder, info, labels, val)
        folder.replace(out)
    return info


def _first_of(run: Path, *names: str) -> Path:
    for name in names:
        if (run / name).exists():
            return run / name
    raise InputError(f"{run}: not a finished run: it has no {' or '.join(names)}")


def _describe(cfg: CfgNode, record: RunRecord) -> ModelInfo:
    licences = sorted({source.licence for source in record.trained_on if source.licence})
    return ModelInfo(
        categories=record.categories,
        score_threshold=cfg.MODEL.PARTCOUNT.SCORE_THRESH,
        candidate_threshold=cfg.MODEL.RETINANET.SCORE_THRESH_TEST,
        detector_size=cfg.MODEL.PARTCOUNT.DETECTOR_SIZE,
        crop_size=cfg.MODEL.COUNTER.CROP_SIZE,
        crop_margin=cfg.MODEL.COUNTER.MARGIN,
        shares_parts=cfg.MODEL.COUNTER.SHARE_PARTS,
        channel_order=cfg.INPUT.FORMAT,
        trained_on=record.trained_on,
        licence="; ".join(licences) or None,
    )


def _portable(cfg: CfgNode) -> str:
    """The config as YAML, without this machine's device or its folders."""
    cfg = cfg.clone()
    del cfg.MODEL["DEVICE"]
    for split in ("TRAIN", "TEST"):
        cfg.DATASETS[split] = [Path(name).name for name in cfg.DATASETS[split]]
    return cfg.dump()


def _validate(folder: Path, info: ModelInfo, labels: Labels, source: Path) -> None:
    outcomes = list(predict_labelled(Predictor(folder), labels, source))
    info.interval = calibrate([pair for outcome in outcomes for pair in outcome.matches()])
    info.validated_on = source.name
    info.validation = {
        task: {name: round(value, 3) for name, value in figures.items()}
        for task, figures in summarise(outcomes).items()
    }
    write_info(folder, info)
