"""Kaldi's text tables: a key, blanks, and the rest of the line."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from binshift.errors import BinshiftError
from binshift.formats.atomic import write_text
from binshift.formats.text import read_lines


class Row(NamedTuple):
    line: int
    key: str
    value: str


def read_rows(path: str | Path) -> Iterator[Row]:
    for number, line in read_lines(path):
        # Lists joined with cat keep their byte-order marks.
        if fields := line.removeprefix("\ufeff").split(maxsplit=1):
            yield Row(number, fields[0], "".join(fields[1:]))


def read_unique_rows(path: str | Path) -> Iterator[Row]:
    first_lines: dict[str, int] = {}
    for row in read_rows(path):
        if (first := first_lines.setdefault(row.key, row.line)) != row.line:
            raise BinshiftError(f"{path}:{row.line}: {row.key} is already on line {first}")
        yield row


def read_table(path: str | Path) -> dict[str, str]:
    return {row.key: row.value for row in read_unique_rows(path)}


def write_table(path: str | Path, table: Mapping[str, object]) -> None:
    """Sorted by code point, which for UTF-8 is the order of `LC_ALL=C sort`."""
    lines = []
    for key in sorted(table):
        check_key(key, path)
        line = f"{key} {table[key]}".rstrip()
        # Surrogates stand for bytes of a file name that aren't UTF-8.
        if "\n" in line or "\r" in line or line.encode(errors="ignore").decode() != line:
            raise BinshiftError(f"{path}: can't list {line!r}, which isn't one line of UTF-8")
        lines.append(line + "\n")
    write_text(path, "".join(lines))


def check_key(key: str, path: str | Path) -> None:
    if key.split() != [key]:
        raise BinshiftError(f"{path}: {key!r} can't be a key, which must be one word")
