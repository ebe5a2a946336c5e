"""A calibration in words, and as a picture."""

import warnings
from collections.abc import Mapping, Sequence
from io import BytesIO

from matplotlib import rc_context
from matplotlib.figure import Figure

from .calibration import Calibration, Line
from .line_fit import View


def describe_line(line: Line) -> str:
    mrd = "n/a" if line.mrd_percent is None else f"{line.mrd_percent:.1f}%"
    explained = "n/a" if line.one_minus_fvu is None else f"{line.one_minus_fvu:.3f}"
    sign = "-" if round(line.intercept, 2) < 0 else "+"
    return (
        f"actual = {line.slope:.3f} * visible {sign} {abs(line.intercept):.2f}, "
        f"from {line.views} views of {line.bunches} bunches\n"
        f"Each bunch left out in turn: MRD {mrd}, 1-FVU {explained}"
    )


def fit_svg(calibration: Calibration, views: Mapping[str, Sequence[View]]) -> bytes:
    """A panel for each class."""
    # Text stays text, drawn in the viewer's fonts, so a glyph that Matplotlib lacks does no harm.
    style = rc_context({"svg.fonttype": "none", "svg.hashsalt": "partcount", "text.parse_math": False})
    with style, warnings.catch_warnings(action="ignore"):
        figure = Figure(figsize=(6, 5 * len(calibration.classes)), layout="constrained")
        panels = figure.subplots(len(calibration.classes), squeeze=False)[:, 0]
        for axes, (name, line) in zip(panels, calibration.classes.items(), strict=True):
            visible, actual = [view.visible for view in views[name]], [view.actual for view in views[name]]
            axes.plot(visible, actual, "o", alpha=0.55, markeredgewidth=0, label="one view")
            axes.plot(
                line.visible_range, [line.slope * x + line.intercept for x in line.visible_range], label="the fit"
            )
            axes.axline((0, 0), slope=1, color="grey", linestyle=":", label="nothing hidden")
            axes.set_title(f"{name}\n{describe_line(line)}", fontsize=10)
            axes.set(xlabel="visible parts, by the model", ylabel="actual parts", xlim=(0, None), ylim=(0, None))
            axes.legend(loc="lower right")
        picture = BytesIO()
        figure.savefig(picture, format="svg", metadata={"Date": None})
    return picture.getvalue()
