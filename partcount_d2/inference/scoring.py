"""Runs a predictor over labelled photos, for the metrics."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from ..errors import InputError
from ..labels.classes import match_classes
from ..labels.masks import require_masks
from ..labels.model import Category, Labels, Photo
from ..metrics.mask_recall import MaskOutcome, summarise_masks
from ..metrics.summary import Figures, Outcome, summarise
from ..photos import read_labelled_photo, require_photos
from .model_folder import ModelInfo, OutlinerInfo
from .predictor import Predictor


def predict_labelled(predictor: Predictor, labels: Labels, source: Path) -> Iterator[Outcome]:
    """`source` is the label file, for messages."""
    require_photos(labels, source)
    if predictor.outlines:
        require_masks(labels, source)
    weakest = min(predictor.info.candidate_threshold, predictor.min_score)
    for photo in in_model_classes(labels, predictor.info.categories, source):
        pixels = read_labelled_photo(photo)
        if predictor.outlines:
            masks = predictor.candidates(pixels, weakest)
            yield MaskOutcome(photo, masks.proposals(), masks.objects(predictor.min_score))
        else:
            candidates = predictor.find(pixels, weakest)
            objects = predictor.count(pixels, [obj for obj in candidates if obj.score >= predictor.min_score])
            yield Outcome(photo, candidates, objects, predictor.count(pixels, photo.objects, keep_all=True))


def figures_of(outcomes: list[Outcome], info: ModelInfo) -> Figures:
    """Those that suit the kind of model."""
    if isinstance(info, OutlinerInfo):
        return summarise_masks(outcomes, info.outlines.size_limits)
    return summarise(outcomes)


def in_model_classes(labels: Labels, categories: list[Category], source: Path) -> list[Photo]:
    names, indices = [category.name for category in categories], {}
    for index, found in match_classes(labels, names).items():
        if found is None:
            raise InputError(
                f"{source}: the model has no class {labels.categories[index].name!r}, only {names}. "
                "Choose among the labels with --object."
            )
        indices[index] = found
    return [
        replace(photo, objects=[replace(obj, category=indices[obj.category]) for obj in photo.objects])
        for photo in labels.photos
    ]
