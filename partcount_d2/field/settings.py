"""How a plot's mean is estimated. tools/compare_plot_means.py measures the choices behind the defaults."""

from dataclasses import dataclass
from enum import StrEnum

from ..errors import InputError


class Method(StrEnum):
    MEAN = "mean"
    MEDIAN = "median"
    CONFIDENCE_MEAN = "confidence-mean"
    CONFIDENCE_MEDIAN = "confidence-median"
    EM = "em"
    CONFIDENCE_EM = "confidence-em"

    @property
    def uses_scores(self) -> bool:
        return self.startswith("confidence")


@dataclass(frozen=True)
class Settings:
    method: Method = Method.MEAN
    beta: float = 1.0  # 1 takes the scores as they are; 0 makes them all alike
    min_score: float = 0.0

    def __post_init__(self) -> None:
        for name, value in {"--beta": self.beta, "--min-score": self.min_score}.items():
            if not 0 <= value <= 1:
                raise InputError(f"{name} must be from 0 to 1, not {value}")

    @classmethod
    def given(cls, method: Method, beta: float | None, min_score: float | None) -> "Settings":
        """With the defaults for what is None."""
        return cls(method, cls.beta if beta is None else beta, cls.min_score if min_score is None else min_score)

    def __str__(self) -> str:
        """As options of `partcount summarize`."""
        beta = f" --beta {self.beta:g}" if self.method.uses_scores else ""
        return f"--method {self.method}{beta} --min-score {self.min_score:g}"
