"""Kaldi archives (ark) and the lists that point into them (scp). Nothing here reaches a shell."""

import re
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any, Self

from binshift.errors import BinshiftError, describe, naming_file
from binshift.formats.archive_arrays import (
    ArchiveError,
    Array,
    check_not_zeroed,
    encode_array,
    open_kaldi_file,
    read_array,
    read_token,
)
from binshift.formats.atomic import atomic_path
from binshift.formats.table import check_key, read_unique_rows, write_table

_LOCATION = re.compile(r"(?P<file>.+?)(?::(?P<offset>\d{1,18}))?(?:\[(?P<ranges>[^\[\]]*)\])?")
_RANGE = re.compile(r"(\d{1,10}):(\d{1,10})")
_ROW_TOLERANCE = 3  # Kaldi's: segment times, rounded to frames, may overshoot the last row


def read_ark(path: str | Path) -> Iterator[tuple[str, Array]]:
    """The entries in order: binary or text, float, double or compressed."""
    with open_kaldi_file(path) as file:
        while token := read_token(file):
            try:
                key = token.decode()
            except UnicodeDecodeError:
                raise ArchiveError("not a Kaldi archive, or its keys aren't UTF-8") from None
            try:
                array = read_array(file)
            except ArchiveError as error:
                raise ArchiveError(f"entry {key[:80]!r}: {error}") from None
            yield key, array


def read_model_ark(path: str | Path) -> dict[str, Array]:
    """An archive of fitted numbers, checked for the zeros that an interrupted copy leaves."""
    entries = dict(read_ark(path))
    check_not_zeroed(path)
    return entries


def read_scp(path: str | Path) -> Iterator[tuple[str, Array]]:
    yield from ScpTable(path).items()


class ScpTable(Mapping[str, Array]):
    """The arrays that an scp file lists, each read from disk when it is asked for."""

    def __init__(self, path: str | Path) -> None:
        self.path = path
        self._rows = {row.key: row for row in read_unique_rows(path)}

    def __getitem__(self, key: str) -> Array:
        row = self._rows[key]
        try:
            return _read_location(row.value)
        except (BinshiftError, OSError) as error:
            raise BinshiftError(f"{self.path}:{row.line}: {describe(error)}") from None

    def __contains__(self, key: object) -> bool:
        return key in self._rows

    def __iter__(self) -> Iterator[str]:
        return iter(self._rows)

    def __len__(self) -> int:
        return len(self._rows)


class ArchiveWriter:
    """Writes a binary archive, and its scp if named. Neither appears unless the block succeeds."""

    def __init__(self, ark: str | Path, scp: str | Path | None = None) -> None:
        self._ark = Path(ark).absolute()
        self._scp = scp
        self._offsets: dict[str, int] = {}

    def __enter__(self) -> Self:
        with ExitStack() as stack:
            temporary = stack.enter_context(atomic_path(self._ark))
            self._file = stack.enter_context(temporary.open("wb"))
            self._closing = stack.pop_all()
        return self

    def write(self, key: str, array: Array, bits: int | None = None) -> None:
        """With `bits`, 8 or 16 a number, a matrix is stored in Kaldi's lossy compressed form."""
        check_key(key, self._ark)
        if key in self._offsets:
            raise BinshiftError(f"{self._ark}: {key} is written twice")
        encoded = encode_array(array, bits)
        with naming_file(self._ark):  # before the block of another open writer could
            self._file.write(f"{key} ".encode())
            self._offsets[key] = self._file.tell()
            self._file.write(encoded)

    def __exit__(self, *failure: Any) -> None:
        if failure[0] is not None:
            with suppress(OSError):  # The first error is the one to tell.
                self._closing.__exit__(*failure)
            return
        with self._closing:
            self._file.close()  # A full disk may show only now.
            if self._scp is not None:  # an old list must never point into the new archive
                Path(self._scp).unlink(missing_ok=True)
        if self._scp is not None:
            write_table(self._scp, {key: f"{self._ark}:{at}" for key, at in self._offsets.items()})


def write_ark(path: str | Path, arrays: Mapping[str, Array], scp: str | Path | None = None) -> None:
    with ArchiveWriter(path, scp) as writer:
        for key, array in arrays.items():
            writer.write(key, array)


def _read_location(location: str) -> Array:
    """`file`, `file:offset`, or either with `[first:last]` or `[first:last,first:last]`."""
    if not (match := _LOCATION.fullmatch(location)):
        raise BinshiftError("expected a key, then FILE:OFFSET")
    if match["file"].endswith("|"):
        raise BinshiftError("commands are run only in wav.scp; write its output to an archive")
    with open_kaldi_file(match["file"], int(match["offset"] or 0)) as file:
        array = read_array(file)
    if match["ranges"] is None:
        return array
    ranges = match["ranges"].split(",")
    if len(ranges) > array.ndim:
        raise BinshiftError(f"too many ranges in [{match['ranges']}]")
    return array[
        tuple(map(_parse_range, ranges, array.shape, (_ROW_TOLERANCE, 0), strict=False))
    ].copy()


def _parse_range(text: str, size: int, tolerance: int) -> slice:
    """Kaldi's ranges include both ends."""
    if text == ":":
        return slice(None)
    if match := _RANGE.fullmatch(text):
        first, last = int(match[1]), int(match[2])
        if first <= last < size + tolerance and first < size:
            return slice(first, last + 1)
    raise BinshiftError(f"[{text}] is not a range within 0:{size - 1}")
