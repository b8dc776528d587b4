"""Text files, whatever their line ends."""

from collections.abc import Iterator
from pathlib import Path

from binshift.errors import BinshiftError


def read_text(path: str | Path) -> str:
    try:
        text = Path(path).read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise BinshiftError(f"{path}: not UTF-8 text; save it as UTF-8") from None
    if "\0" in text:
        raise BinshiftError(f"{path}: holds NUL bytes; save it as UTF-8 text")
    return text


def read_lines(path: str | Path) -> Iterator[tuple[int, str]]:
    """The lines that aren't blank, stripped, with their numbers."""
    for number, line in enumerate(read_text(path).split("\n"), 1):
        if line := line.strip():
            yield number, line
