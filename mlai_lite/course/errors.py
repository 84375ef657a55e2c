"""The one kind of failure that the command line reports without a traceback."""

from collections.abc import Iterator
from contextlib import contextmanager


class CourseError(Exception):
    """A problem that the user can put right. The message gives the cause and the remedy."""


@contextmanager
def reported(prefix: str = "") -> Iterator[None]:
    """Pass on the marking engine's complaint about a cell or a file, as a CourseError."""
    try:
        yield
    except (ValueError, SyntaxError) as error:
        raise CourseError(f"{prefix}{error}") from error
