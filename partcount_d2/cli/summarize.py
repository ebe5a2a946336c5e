from pathlib import Path
from typing import Annotated

import typer

from ..errors import InputError
from ..field.settings import Method, Settings
from ..labels.options import LabelOptions
from .common import Dots, Exhaustive, Images, Objects, ObjectsCsv, Parts, note

# Such rows come from `predict --min-score`, and most of them are false.
_WEAK_SCORE = 0.2


def summarize(
    objects_csv: ObjectsCsv,
    out: Annotated[Path, typer.Option(help="The CSV file for the means.")],
    method: Annotated[Method, typer.Option(help="How to average the counts.")] = Settings.method,
    beta: Annotated[
        float | None, typer.Option(help="Softens the confidence methods' scores: 1 not at all (the default), 0 fully.")
    ] = None,
    min_score: Annotated[
        float | None, typer.Option(help="The weakest detection to use. Default: the model's threshold.")
    ] = None,
    groups: Annotated[Path | None, typer.Option(help="A table of photo,group. Default: the sub-folders.")] = None,
    tune: Annotated[
        Path | None, typer.Option(help="Labels of some of the photos, on which to search --beta and --min-score.")
    ] = None,
    images: Images = None,
    dots: Dots = None,
    objects: Objects = None,
    parts: Parts = None,
    exhaustive: Exhaustive = True,
) -> None:
    """Give each plot's mean parts per object, with a 95% interval."""
    from ..field.groups import find_groups
    from ..field.means_table import describe_means, means_csv
    from ..field.objects_table import read_objects, run_scores
    from ..field.plot_means import plot_means
    from ..field.result_files import write_results

    settings = Settings.given(method, beta, min_score)
    options = LabelOptions(images, dots, objects, parts, exhaustive)
    options.require_labels(tune, "--tune LABELS")
    if out.is_dir() or out.suffix.lower() in (".xls", ".xlsx"):
        raise InputError(f"--out names a CSV file, such as groups.csv, not {out}")
    if beta is not None and not method.uses_scores:
        note(f"--beta has no effect on --method {method}, only on the confidence methods.")
    table = read_objects(objects_csv, note)
    lowest, threshold = run_scores(table)
    # A run keeps weak detections for tuning. Objects without counts cannot be tuned: there they are meant to count.
    drops_weak = min_score is None and lowest < threshold and any(o.count is not None for o in table.objects.values())
    if drops_weak:
        settings = Settings.given(method, beta, threshold)
    wants_weaker = (tune and 0 < threshold <= lowest) if min_score is None else min_score < lowest
    if wants_weaker:
        note(f"The run kept no detection under {lowest:g}. `partcount predict --min-score` keeps weaker ones.")
    plots = find_groups(table, groups, note)
    if tune:
        from ..field import tuning
        from ..field.labelled_plots import read_labelled_plots

        labelled = read_labelled_plots(tune, options, table, plots.counted, note)
        untuned, settings = settings, tuning.tune(labelled, method, beta, min_score)
        typer.echo(tuning.describe_tuning(labelled, untuned, settings))
    elif drops_weak:
        note(f"Detections under the model's threshold, {threshold:g}, are left out. --min-score sets another.")
    elif min_score is None and any(obj.score < _WEAK_SCORE for obj in table.objects.values()):
        note(f"Detections that score under {_WEAK_SCORE} are in the means. --min-score or --tune leaves them out.")
    means = plot_means(table.objects.values(), plots.counted, settings, plots.failed.values())
    write_results(out.parent, {out.name: means_csv(means, method)})
    typer.echo(f"{describe_means(means, settings)} Results: {out}")
