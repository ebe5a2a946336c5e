"""Notes tell the user what was passed over. Unlike an InputError, they do not stop the command."""

from collections.abc import Callable, Sequence

Note = Callable[[str], None]

_MOST_NAMED = 30


def note_all(note: Note, heading: str, items: Sequence[str]) -> None:
    """One note that names the items, if there are any."""
    if items:
        rest = [f"and {len(items) - _MOST_NAMED} more"] if len(items) > _MOST_NAMED else []
        note("\n  ".join([f"{heading}:", *items[:_MOST_NAMED], *rest]))
