"""The one error that stands for a user's mistake."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pydantic import ValidationError


class InputError(ValueError):
    """Bad input. The message names the file and the cause, and is shown without a traceback."""


def first_problem(error: "ValidationError") -> str:
    """Where a file first departs from its format, as in `annotations.3.bbox: Field required`."""
    problem = error.errors()[0]
    place = ".".join(map(str, problem["loc"]))
    return f"{place}: {problem['msg']}" if place else problem["msg"]
