"""The one error that users are meant to see."""


class BinshiftError(Exception):
    """Bad input or a missing requirement. The message is one line: the file, then the cause."""


def describe(error: BinshiftError | OSError) -> str:
    """The line to show for an error that is the user's to fix."""
    if isinstance(error, OSError) and error.filename is not None:
        return f"{error.filename}: {error.strerror}"
    return str(error)
