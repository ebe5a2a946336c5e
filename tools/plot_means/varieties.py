"""The paper's Table 6 on WGISD, with its five varieties as plots."""

from pathlib import Path

from partcount_d2.field.settings import Method, Settings
from partcount_d2.field.tuning import LabelledPlot, mean_error, pair_plots, tune
from partcount_d2.inference.predictor import Predictor
from partcount_d2.labels.coco import read_coco
from partcount_d2.photos import read_labelled_photo

from .detections import counted

WEAK_SCORE = 0.1


def variety_tables(predictor: Predictor, folder: Path, kind: str) -> tuple[list[list[str]], list[list[str]]]:
    """Each method as it comes, and tuned on val after `predict --min-score 0.1`."""
    (val, weak_val), (test, weak_test) = (_plots(predictor, folder / f"{kind}_{s}.json") for s in ("val", "test"))
    header = ["val", *(f"{plot.group} ({len(plot.true_counts)})" for plot in test), "test"]
    plain, tuned = [["method", *header]], [["method", "β", "t", *header]]
    for method in Method:
        plain.append([f"`{method}`", *_errors(val, test, Settings(method))])
        best = tune(weak_val, method)
        found = [f"{best.beta:g}" if method.uses_scores else "", f"{max(best.min_score, WEAK_SCORE):g}"]
        tuned.append([f"`{method}`", *found, *_errors(weak_val, weak_test, best)])
    return plain, tuned


def _errors(val: list[LabelledPlot], test: list[LabelledPlot], settings: Settings) -> list[str]:
    each = [f"{100 * plot.error(settings):+.1f}" for plot in test]
    return [f"{100 * mean_error(val, settings):.1f}", *each, f"{100 * mean_error(test, settings):.1f}"]


def _plots(predictor: Predictor, labels: Path) -> tuple[list[LabelledPlot], list[LabelledPlot]]:
    """At the model's threshold, and with weak detections."""
    true, found, group_of = [], [], {}
    for photo in read_coco(labels).photos:
        if dotted := counted(photo, photo.objects):
            pixels = read_labelled_photo(photo)
            true += dotted
            found += counted(photo, predictor.count(pixels, predictor.find(pixels, WEAK_SCORE)))
            group_of[str(photo.path)] = photo.group
    usual = [obj for obj in found if obj.score >= predictor.min_score]
    return pair_plots(usual, true, group_of), pair_plots(found, true, group_of)
