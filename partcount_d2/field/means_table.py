"""The table that `partcount summarize` writes."""

from collections.abc import Iterable, Sequence

from ..inference.tables import csv_bytes
from .plot_means import PlotMean
from .settings import Method, Settings

_COLUMNS = "group,class,photos,objects,objects_per_photo,mean,mean_low,mean_high,method"


def means_csv(means: Iterable[PlotMean], method: Method) -> bytes:
    return csv_bytes(_COLUMNS, ([*_row(mean), method.value] for mean in means))


def _row(mean: PlotMean) -> list[object]:
    figures = (mean.objects_per_photo, mean.mean, mean.low, mean.high)
    rounded = [None if figure is None else round(figure, 2) for figure in figures]
    return [mean.group, mean.category, mean.photos, mean.objects, *rounded]


def describe_means(means: Sequence[PlotMean], settings: Settings) -> str:
    """The table has no column that tells actual counts from visible ones, so this does."""
    kinds = {mean.category: "actual" if mean.calibrated else "visible" for mean in means if mean.mean is not None}
    groups = len({mean.group for mean in means})
    if not kinds:
        return f"Objects per photo in {groups} group(s), at --min-score {settings.min_score:g}. No parts were averaged."
    averaged = ", ".join(f"{kind} parts per {category or 'object'}" for category, kind in kinds.items())
    return f"Mean {averaged} in {groups} group(s), by {settings}."
