from typing import Annotated

import typer

from ..inference.model_folder import DEFAULT_MODEL
from ..labels.options import LabelOptions
from .common import Device, Dots, Exhaustive, Images, LabelsPath, MinScore, Model, Objects, Parts, Tile, progress_bar


def evaluate(
    labels: LabelsPath,
    model: Model = DEFAULT_MODEL,
    images: Images = None,
    dots: Dots = None,
    objects: Objects = None,
    parts: Parts = None,
    exhaustive: Exhaustive = True,
    min_score: MinScore = None,
    tile: Tile = None,
    device: Device = "cpu",
    as_json: Annotated[bool, typer.Option("--json", help="Print the figures as JSON.")] = False,
) -> None:
    """Score a model on labelled photos."""
    from pydantic_core import to_json

    from ..inference.predictor import Predictor
    from ..inference.scoring import figures_of, predict_labelled
    from ..labels.reading import read_labels
    from ..report.figures import describe

    truth = read_labels(labels, LabelOptions(images, dots, objects, parts, exhaustive))
    predictor = Predictor(model, min_score, device, tile=tile)
    outcomes = list(progress_bar(predict_labelled(predictor, truth, labels), len(truth.photos)))
    figures = figures_of(outcomes, predictor.info)
    if as_json:
        typer.echo(to_json(figures, indent=2, inf_nan_mode="null").decode())
    else:
        typer.echo(f"{len(truth.photos)} photos, score threshold {predictor.min_score}\n{describe(figures)}")
