"""What a user can say about labels that their files leave open."""

from dataclasses import dataclass
from pathlib import Path

from ..errors import InputError


@dataclass(frozen=True)
class LabelOptions:
    images: Path | None = None  # the folder of the photos
    dots: Path | None = None  # a table of photo, x, y
    objects: list[str] | None = None  # the labels that mark objects
    parts: list[str] | None = None  # the labels that mark parts
    exhaustive: bool = True  # False marks every photo as having objects without a box

    def over(self, earlier: "LabelOptions") -> "LabelOptions":
        """These options, and the earlier ones where these say nothing."""
        return LabelOptions(
            self.images or earlier.images,
            self.dots or earlier.dots,
            self.objects or earlier.objects,
            self.parts or earlier.parts,
            self.exhaustive and earlier.exhaustive,
        )

    def require_labels(self, labels: Path | None, option: str) -> None:
        """For a command whose labels are optional."""
        if labels is None and self != NO_OPTIONS:
            raise InputError(f"--images, --dots, --object, --part and --not-exhaustive describe labels: add {option}")


NO_OPTIONS = LabelOptions()
