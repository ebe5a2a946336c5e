"""What a run's config cannot tell `partcount export`: the datasets are registered only while it trains."""

from pathlib import Path

from detectron2.config import CfgNode
from detectron2.data import MetadataCatalog
from pydantic import BaseModel, ValidationError

from ..data.catalog import dataset_labels, dataset_options
from ..errors import InputError, first_problem
from ..inference.model_folder import Source
from ..labels.model import Category
from ..labels.options import NO_OPTIONS, LabelOptions
from ..safe_files import replace_file

_NAME = "datasets.json"
# A copy of config.yaml, which a later --eval-only in the same folder overwrites.
TRAINED_CONFIG = "trained_config.yaml"


class RunRecord(BaseModel):
    categories: list[Category] = []
    trained_on: list[Source] = []
    val_labels: Path | None = None
    val_options: LabelOptions = NO_OPTIONS
    choose_threshold: bool = False  # on the validation labels, instead of taking the config's
    seen_photos: list[str] = []  # digests of those that it, or a model that it started from, was trained on


def write_run_record(cfg: CfgNode) -> None:
    record = RunRecord()
    for name in cfg.DATASETS.TRAIN:
        labels, metadata = dataset_labels(name), MetadataCatalog.get(name)
        record.categories = record.categories or labels.categories
        terms = {key: metadata.get(key) for key in ("credit", "licence")}
        record.trained_on.append(Source(name=Path(name).name, photos=len(labels.photos), **terms))
    if cfg.DATASETS.TEST and (json_file := MetadataCatalog.get(cfg.DATASETS.TEST[0]).get("json_file")):
        record.val_labels = Path(json_file).absolute()
        record.val_options = dataset_options(cfg.DATASETS.TEST[0])
    save_run_record(cfg, record)


def save_run_record(cfg: CfgNode, record: RunRecord) -> None:
    replace_file(Path(cfg.OUTPUT_DIR, _NAME), record.model_dump_json(indent=2).encode())
    replace_file(Path(cfg.OUTPUT_DIR, TRAINED_CONFIG), cfg.dump().encode())


def read_run_record(run: Path) -> RunRecord:
    """Empty for a run of a user's own trainer."""
    try:
        return RunRecord.model_validate_json((run / _NAME).read_bytes()) if (run / _NAME).exists() else RunRecord()
    except ValidationError as error:
        raise InputError(f"{run / _NAME}: damaged: {first_problem(error)}") from error
