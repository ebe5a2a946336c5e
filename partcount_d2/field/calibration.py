"""The calibration file: for each class, the line from visible counts to actual ones."""

from collections.abc import Iterable
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from ..errors import InputError, first_problem
from ..user_text import read_text


class Line(BaseModel):
    """actual = slope * visible + intercept, and how well that did on the hand counts."""

    model_config = ConfigDict(allow_inf_nan=False)

    slope: float
    intercept: float
    views: int
    bunches: int
    visible_range: tuple[float, float]
    # With each bunch left out in turn. None where the hand counts cannot give the figure.
    mrd_percent: float | None
    one_minus_fvu: float | None


class Calibration(BaseModel):
    partcount_calibration: Literal[1] = 1  # the format's version
    classes: dict[str, Line] = Field(min_length=1)

    def actual(self, category: str, visible: float) -> float | None:
        """The estimate for one object, to a tenth of a part. None for a class that was not calibrated."""
        line = self.classes.get(category)
        return None if line is None else round(max(0.0, line.slope * visible + line.intercept), 1)


def read_calibration(path: Path, categories: Iterable[str] | None = None) -> Calibration:
    """With the names of a model's classes, refuses a calibration that is for none of them."""
    try:
        calibration = Calibration.model_validate_json(read_text(path))
    except ValidationError as error:
        raise InputError(
            f"{path} is not a calibration ({first_problem(error)}). `partcount calibrate` writes one."
        ) from None
    if categories is not None and calibration.classes.keys().isdisjoint(names := list(categories)):
        raise InputError(
            f"{path} calibrates {list(calibration.classes)}, but the model counts {names}. "
            "Run `partcount calibrate` on this model's objects.csv."
        )
    return calibration
