"""A model folder: where it is, and what its model.json says. Nothing in one is run as code."""

from os import PathLike
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, Field, NonNegativeFloat, NonNegativeInt, PositiveInt, ValidationError

from ..errors import InputError, first_problem
from ..labels.model import Category

INFO = "model.json"
CONFIG = "config.yaml"
WEIGHTS = "weights.safetensors"
DETECTOR_GRAPH = "detector.onnx"
COUNTER_GRAPH = "counter.onnx"

DEFAULT_MODEL = "grapes"
_FORMAT_VERSION = 1
_SHIPPED = Path(__file__).parents[1] / "pretrained"


class Source(BaseModel):
    """A dataset that a model was trained on."""

    name: str
    photos: int
    credit: str | None = None
    licence: str | None = None


class Interval(BaseModel):
    coverage: float
    factor: NonNegativeFloat  # half the width, in units of an object's spread
    calibrated_on: int  # objects


class _Versioned(BaseModel):
    format_version: int = _FORMAT_VERSION


class ModelInfo(_Versioned):
    categories: list[Category] = Field(min_length=1)
    score_threshold: float = Field(ge=0, le=1)
    candidate_threshold: float = Field(ge=0, le=1)  # the weakest detection that AP counts
    detector_size: PositiveInt
    tile_size: NonNegativeInt = 0  # see `tiling.detector_scale`
    crop_size: tuple[PositiveInt, PositiveInt]
    crop_margin: NonNegativeFloat
    shares_parts: bool
    channel_order: Literal["RGB", "BGR"]
    interval: Interval | None = None
    trained_on: list[Source] = []
    licence: str | None = None
    validated_on: str | None = None
    validation: dict[str, dict[str, int | float | None]] | None = None


def find_model(model: str | PathLike[str]) -> Path:
    """The folder of a shipped model's name, or of a path. "./grapes" is a path."""
    shipped = sorted(path.parent.name for path in _SHIPPED.glob(f"*/{INFO}"))
    folder = _SHIPPED / model if model in shipped else Path(model)
    if not (folder / INFO).is_file():
        raise InputError(
            f"{model}: not a folder with a {INFO}, nor a shipped model ({', '.join(shipped)}). "
            "`partcount export` turns a training run into a model folder."
        )
    return folder


def read_info(folder: Path) -> ModelInfo:
    path = folder / INFO
    content = path.read_bytes()
    try:
        version = _Versioned.model_validate_json(content).format_version
        if version > _FORMAT_VERSION:
            raise InputError(f"{path}: format {version} is newer than this partcount reads; upgrade partcount")
        return ModelInfo.model_validate_json(content)
    except ValidationError as error:
        raise InputError(f"{path}: damaged: {first_problem(error)}") from error


def write_info(folder: Path, info: ModelInfo) -> None:
    (folder / INFO).write_text(info.model_dump_json(indent=2) + "\n", encoding="utf-8")
