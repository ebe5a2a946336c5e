"""What is doubtful in labels: the kinds, and a list of the places where each occurs."""

from collections import Counter
from dataclasses import dataclass, field
from enum import Enum

DOUBTS_FILE = "doubts.txt"  # where `partcount check` lists them


class Doubt(Enum):
    """The value heads the list of places."""

    MISSING_PHOTO = "Photos that are missing (name their folder with --images)"
    UNREADABLE_PHOTO = "Photos that cannot be read"
    WRONG_SIZE = "Photos of another size than their labels say (resized or turned after labelling?)"
    OTHER_PHOTO = "Photos found under another name"
    OTHER_FILE = "Files left out, as they hold no labels of a known format"
    OWN_FILE = "Files left out, as they are partcount's own results (name one to read it)"
    UNLABELLED_TASK = "Photos left out, as they were skipped or never labelled"
    OTHER_ANNOTATION = "Further annotations of a photo left out, for its ground truth or its latest"
    UNKNOWN_PHOTO = "Dots left out, as the labels do not list their photo"
    OTHER_SHAPE = "Shapes left out, as they are neither an area nor a dot"
    OTHER_LABEL = "Shapes left out, as neither --object nor --part names their label"
    CROWD = "Crowds left out; their photos are not exhaustive"
    NO_AREA = "Empty boxes left out, as they have no width or no height"
    REPEATED_DOT = "Dots left out, as another lies on the very same spot"
    NO_OBJECTS = "Photos with no box, taken to show no object (remove those that you did not label)"
    ONLY_DOTS = "Photos with dots but no box, taken as not exhaustive"
    BROKEN_LINK = "Dots linked to no object or to several, assigned by position"
    NO_BOX = "Dots in no box, which count toward nothing (if objects lack a box, use --not-exhaustive)"
    TWO_BOXES = "Dots in two boxes or more, assigned by position"
    SPILL_OVER = "Boxes not counted, as their dots only spill over from a neighbour"
    NO_DOTS = "Boxes with no dot in a dotted photo, taken as not counted rather than zero"
    OTHER_COUNT = "Objects whose dots overrule the count that they state"
    DOTTED_TWICE = "Objects that seem dotted twice"
    BOXED_TWICE = "Objects that seem boxed twice"
    FAR_DOT = "Objects with a linked dot far outside their box"
    OFF_PHOTO = "Boxes or dots that lie outside their photo"


@dataclass
class Doubts:
    places: dict[Doubt, Counter[str]] = field(default_factory=dict)

    def add(self, kind: Doubt, place: object, times: int = 1) -> None:
        if times:
            self.places.setdefault(kind, Counter())[str(place)] += int(times)

    def total(self, kind: Doubt) -> int:
        return self.places[kind].total() if kind in self.places else 0

    def kinds(self) -> list[Doubt]:
        return [kind for kind in Doubt if kind in self.places]
