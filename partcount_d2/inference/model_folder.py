"""A model folder: where it is, and what its model.json says. Nothing in one is run as code."""

from codecs import BOM_UTF8
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import Annotated, Literal

# Not pydantic, as for the other files: importing it would take a quarter of a run on one photo.
import msgspec
from msgspec import Meta

from ..errors import InputError
from ..labels.model import Category
from ..safe_files import checksum_of
from .outline_settings import OutlineSettings

INFO = "model.json"
CONFIG = "config.yaml"
WEIGHTS = "weights.safetensors"
DETECTOR_GRAPH = "detector.onnx"
COUNTER_GRAPH = "counter.onnx"
PROPOSER_GRAPH = "proposer.onnx"
GRAPHS = "*.onnx"

DEFAULT_MODEL = "grapes"
_FORMAT_VERSION = 1
_SHIPPED = Path(__file__).parents[1] / "pretrained"

_Share = Annotated[float, Meta(ge=0, le=1)]
_NotNegative = Annotated[float, Meta(ge=0)]
_Side = Annotated[int, Meta(gt=0, le=16_384)]


@dataclass
class Source:
    """A dataset that a model was trained on."""

    name: str
    photos: int
    credit: str | None = None
    licence: str | None = None


@dataclass
class Interval:
    coverage: _Share
    factor: _NotNegative  # half the width, in units of an object's spread
    calibrated_on: int  # objects


@dataclass(kw_only=True)
class _Versioned:
    format_version: int = _FORMAT_VERSION
    kind: str = "counter"


@dataclass(kw_only=True)
class ModelInfo(_Versioned):
    categories: Annotated[list[Category], Meta(min_length=1)]
    score_threshold: _Share
    candidate_threshold: _Share  # the weakest detection that AP counts
    tile_size: Annotated[int, Meta(ge=0)] = 0  # the photo's pixels in a tile; 0 leaves that to the model
    channel_order: Literal["RGB", "BGR"]
    interval: Interval | None = None
    trained_on: list[Source] = field(default_factory=list)
    licence: str | None = None
    validated_on: str | None = None
    validation: dict[str, dict[str, int | float | None]] | None = None
    checksums: dict[str, str] = field(default_factory=dict)  # SHA-256 of the graphs and the weights, by file


@dataclass(kw_only=True)
class CounterInfo(ModelInfo):
    """A model that finds objects and counts their parts."""

    kind: Literal["counter"] = "counter"
    detector_size: _Side
    crop_size: tuple[_Side, _Side]
    crop_margin: _NotNegative
    shares_parts: bool
    counts_on_features: bool = False


@dataclass(kw_only=True)
class OutlinerInfo(ModelInfo):
    """A model that outlines objects of one class, and counts no parts."""

    kind: Literal["outliner"] = "outliner"
    outlines: OutlineSettings


def shipped_models() -> list[str]:
    return sorted(path.parent.name for path in _SHIPPED.glob(f"*/{INFO}"))


def find_model(model: str | PathLike[str]) -> Path:
    """The folder of a shipped model's name, or of a path. "./grapes" is a path."""
    shipped = shipped_models()
    folder = _SHIPPED / model if model in shipped else Path(model)
    if Path(model, INFO).is_file() and not folder.samefile(model):
        raise InputError(f"{model} is both a model folder here and a shipped model. Name ./{model} or {folder}")
    if not (folder / INFO).is_file():
        raise InputError(
            f"{model}: not a folder with a {INFO}, nor a shipped model ({', '.join(shipped)}). "
            "`partcount train` and `partcount export` write such folders."
        )
    return folder


def read_info(folder: Path) -> CounterInfo | OutlinerInfo:
    path = folder / INFO
    content = path.read_bytes().removeprefix(BOM_UTF8)
    try:
        head = msgspec.json.decode(content, type=_Versioned)
        if (version := head.format_version) > _FORMAT_VERSION:
            raise InputError(f"{path}: format {version} is newer than this partcount reads; upgrade partcount")
        if head.kind == OutlinerInfo.kind:
            return msgspec.json.decode(content, type=OutlinerInfo)
        return msgspec.json.decode(content, type=CounterInfo)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise InputError(f"{path}: damaged: {error}") from error


def write_info(folder: Path, info: ModelInfo) -> None:
    """Call it once the graphs and the weights are in the folder."""
    info.checksums = {path.name: checksum_of(path) for path in sorted([*folder.glob(GRAPHS), *folder.glob(WEIGHTS)])}
    (folder / INFO).write_bytes(msgspec.json.format(msgspec.json.encode(info, enc_hook=float)) + b"\n")


def verified_checksums(folder: Path, info: ModelInfo, pattern: str) -> dict[str, str]:
    """Of the files that match. Damage to a weight would load, and give wrong counts."""
    checksums = {path.name: checksum_of(path) for path in sorted(folder.glob(pattern))}
    for name, checksum in checksums.items():
        if info.checksums.get(name, checksum) != checksum:
            raise InputError(f"{folder / name}: damaged, or not the file that {INFO} lists. Copy the model again.")
    return checksums
