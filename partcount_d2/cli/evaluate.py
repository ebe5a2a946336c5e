from pathlib import Path
from typing import Annotated

import typer

from ..inference.model_folder import DEFAULT_MODEL
from .common import Device, Images, MinScore, Model, progress_bar


def evaluate(
    labels: Annotated[Path, typer.Argument(help="A label file.")],
    model: Model = DEFAULT_MODEL,
    images: Images = None,
    min_score: MinScore = None,
    device: Device = "cpu",
    as_json: Annotated[bool, typer.Option("--json", help="Print the figures as JSON.")] = False,
) -> None:
    """Score a model on labelled photos."""
    from pydantic_core import to_json

    from ..inference.predictor import Predictor
    from ..inference.scoring import predict_labelled
    from ..labels.coco import read_coco
    from ..metrics.summary import summarise
    from ..report.figures import describe

    truth, predictor = read_coco(labels, images), Predictor(model, min_score, device)
    figures = summarise(list(progress_bar(predict_labelled(predictor, truth, labels), len(truth.photos))))
    if as_json:
        typer.echo(to_json(figures, indent=2, inf_nan_mode="null").decode())
    else:
        typer.echo(f"{len(truth.photos)} photos, score threshold {predictor.min_score}\n{describe(figures)}")
