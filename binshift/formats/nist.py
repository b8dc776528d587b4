"""What NIST's RTTM and UEM files share: lines of fields, comments, and times in seconds."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TypeVar

from binshift.errors import BinshiftError
from binshift.formats.text import read_lines

Record = TypeVar("Record")

MAX_SECONDS = 4e9  # room for Unix times, while sums of microseconds stay exact
_QUOTED_CHARACTERS = 200


def read_records(path: str | Path, parse: Callable[[list[str]], Record | None]) -> Iterator[Record]:
    """`parse(fields)` of each line. A ValueError from it is reported with the line."""
    for number, line in read_lines(path):
        line = line.lstrip("\ufeff")  # files joined with cat keep their byte order marks
        if not line or line[0] in ";#":
            continue
        try:
            record = parse(line.partition(" ;;")[0].split())
        except ValueError as error:
            raise BinshiftError(
                f"{path}:{number}: {error}: {line[:_QUOTED_CHARACTERS]!r}"
            ) from None
        if record is not None:
            yield record


def parse_seconds(text: str, what: str) -> float:
    try:
        seconds = float(text.removesuffix("*"))  # NIST stars the times that are estimates
    except ValueError:
        raise ValueError(f"the {what} must be in seconds, written like 12.5") from None
    if not 0 <= seconds <= MAX_SECONDS:
        raise ValueError(f"the {what} must be from 0 to {MAX_SECONDS:.0e} seconds")
    return seconds
