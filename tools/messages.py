"""How the measuring tools fail."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from subprocess import CalledProcessError

from partcount_d2.errors import InputError


@contextmanager
def plain_errors() -> Iterator[None]:
    """A missing dataset gets a message, not a traceback."""
    try:
        yield
    except InputError as error:
        print(f"error: {error}\nThe datasets lie under $DETECTRON2_DATASETS: see datasets/README.md.", file=sys.stderr)
        sys.exit(2)
    except CalledProcessError as error:
        print(f"error: a step of the measurement failed, with exit status {error.returncode}.", file=sys.stderr)
        sys.exit(2)
