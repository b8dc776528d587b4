"""The one error that users are meant to see."""

import os
from collections.abc import Iterator
from contextlib import contextmanager


class BinshiftError(Exception):
    """Bad input or a missing requirement. The message is one line: the file, then the cause."""


@contextmanager
def naming_file(path: str | os.PathLike[str]) -> Iterator[None]:
    """Name the file in the errors of writing and closing it, such as a full disk's."""
    try:
        yield
    except OSError as error:
        if error.filename is None and error.strerror:
            error.filename = os.fspath(path)
        raise


@contextmanager
def as_binshift_error() -> Iterator[None]:
    """For the library's functions, whose callers expect one kind of error from a bad file."""
    try:
        yield
    except OSError as error:
        raise BinshiftError(describe(error)) from error


def describe(error: BinshiftError | OSError) -> str:
    """The line to show for an error that is the user's to fix."""
    if isinstance(error, OSError) and error.filename is not None:
        return f"{error.filename}: {error.strerror}"
    return str(error)
