"""Calibration on rendered bunches, whose hidden parts are known."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from partcount_d2.field.calibration import Calibration
from partcount_d2.field.line_fit import View, fit_line
from partcount_d2.field.plot_means import CountedObject, plot_means
from partcount_d2.inference.predictor import Predictor
from partcount_d2.inference.tables import at_edge
from partcount_d2.labels.model import Object, Photo
from partcount_d2.metrics.summary import Outcome
from partcount_d2.synthetic.bananas import render_bananas
from partcount_d2.synthetic.canvas import RenderedObject
from partcount_d2.synthetic.grapes import render_scene
from partcount_d2.synthetic.scenes import Renderer

from .detections import counted

# No model is trained on these scenes.
_HAND_COUNTED_SEEDS, _OTHER_SEEDS = range(900_000, 900_010), range(900_100, 900_140)


def calibration_rows(predictor: Predictor) -> list[list[str]]:
    fit = ["bunches", "a", "b", "MRD, %", "1−FVU"]  # noqa: RUF001
    return [
        ["synthetic bunches", *fit, "other bunches", "their mean: visible", "calibrated"],
        ["grapes, the model's counts", *_figures(render_scene, predictor)],
        ["grapes, true visible counts", *_figures(render_scene, None)],
        ["bananas, true visible counts", *_figures(render_bananas, None)],
    ]


def _figures(render: Renderer, predictor: Predictor | None) -> list[str]:
    """A line from a few scenes, and the error of other scenes' mean without it and with it."""
    matches = [(o.truth, *pair) for o in _outcomes(render, predictor, _HAND_COUNTED_SEEDS) for pair in o.matches()]
    line = fit_line(
        [
            View(found.count or 0, _actual(true), bunch)
            for bunch, (photo, found, true) in enumerate(matches)
            if not at_edge(found, photo)
        ]
    )
    others, calibration = _outcomes(render, predictor, _OTHER_SEEDS), Calibration(classes={"": line})
    truth = [_actual(obj) for o in others for obj in o.truth.objects if not at_edge(obj, o.truth)]
    visible = [obj for o in others for obj in counted(o.truth, o.objects)]
    actual = [replace(obj, actual=calibration.actual("", obj.count or 0)) for obj in visible]
    fit = [f"{line.slope:.2f}", f"{line.intercept:.1f}", f"{line.mrd_percent:.1f}", f"{line.one_minus_fvu:.3f}"]
    errors = [f"{100 * (_mean(objects) / np.mean(truth) - 1):+.1f}" for objects in (visible, actual)]
    return [str(line.bunches), *fit, str(len(truth)), *errors]


def _outcomes(render: Renderer, predictor: Predictor | None, seeds: range) -> list[Outcome]:
    outcomes = []
    for seed in seeds:
        pixels, objects = render(seed)
        photo = Photo(Path(str(seed)), pixels.shape[1], pixels.shape[0], objects)
        outcomes.append(Outcome(photo, [], predictor(pixels, "RGB") if predictor else objects))
    return outcomes


def _actual(obj: Object) -> int:
    assert isinstance(obj, RenderedObject)
    return obj.actual


def _mean(objects: list[CountedObject]) -> float:
    return plot_means(objects, {obj.photo: "" for obj in objects})[0].mean or 0
