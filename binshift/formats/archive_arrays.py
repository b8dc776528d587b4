"""One Kaldi matrix or vector in an open file. This is the only module that knows kaldi_io.

kaldi_io writes for us. It can't read compressed matrices, believes any size in a header and runs
a shell when imported, so reading is done here, and loading a model never imports it.
"""

import contextlib
import functools
import io
import math
import os
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from binshift.errors import BinshiftError, describe
from binshift.formats.archive_compressed import compress, decode_by_quartiles, decode_uniform

Array = NDArray[Any]

BINARY_MARK = b"\0B"
MAX_TOKEN_BYTES = 4096
MAX_VALUES = 1 << 30  # in one entry: over twice the features of the longest recording allowed
PLAIN_TYPES = {b"FM": ("<f4", 2), b"DM": ("<f8", 2), b"FV": ("<f4", 1), b"DV": ("<f8", 1)}


class ArchiveError(BinshiftError):
    """A fault in the bytes. open_kaldi_file adds the file's name."""


@contextlib.contextmanager
def open_kaldi_file(path: str | Path, offset: int = 0) -> Iterator[IO[bytes]]:
    try:
        file = Path(path).open("rb")  # noqa: SIM115
    except OSError as error:
        raise BinshiftError(describe(error)) from None
    with file:
        try:
            if not file.seekable():
                raise ArchiveError("is a pipe; save it to a file first")
            if offset > os.fstat(file.fileno()).st_size:
                raise ArchiveError(f"truncated: it ends before offset {offset}")
            file.seek(offset)
            yield file
        except ArchiveError as error:
            raise BinshiftError(f"{path}: {error}") from None


def check_not_zeroed(path: str | Path) -> None:
    """Kaldi's files have no checksum, but training never leaves a tenth of one zero in a row."""
    data = Path(path).read_bytes()
    if bytes(max(len(data) // 10, 64)) in data:
        raise BinshiftError(f"{path}: damaged: part of it is zeros, as after an interrupted copy")


def read_token(file: IO[bytes]) -> bytes:
    """The next word and one blank after it; empty at the end of the file."""
    while (byte := file.read(1)).isspace():
        pass
    token = b""
    while byte and not byte.isspace():
        token += byte
        if len(token) > MAX_TOKEN_BYTES:
            raise ArchiveError("not in Kaldi's format")
        byte = file.read(1)
    return token


def starts_binary(file: IO[bytes]) -> bool:
    """Step over the mark of binary data, if it comes next."""
    start = file.tell()
    if file.read(2) == BINARY_MARK:
        return True
    file.seek(start)
    return False


def read_array(file: IO[bytes]) -> Array:
    return read_binary_array(file) if starts_binary(file) else read_text_array(file)


def read_binary_array(file: IO[bytes]) -> Array:
    kind = read_token(file)
    if kind in PLAIN_TYPES:
        dtype, dimensions = PLAIN_TYPES[kind]
        sizes = _read_values(file, [("width", "u1"), ("size", "<i4")], dimensions)
        if (sizes["width"] != 4).any():
            raise ArchiveError("damaged header")
        return _read_values(file, dtype, *sizes["size"].tolist())
    if kind in (b"CM", b"CM2", b"CM3"):
        return _read_compressed(file, kind)
    raise ArchiveError("truncated, or not a matrix or vector of floats")


def read_text_array(file: IO[bytes], dtype: type[np.floating] = np.float32) -> Array:
    """`[ 1 2 ]` on one line is a vector; a matrix has its rows on lines of their own."""
    opening = read_token(file)
    if not opening.startswith(b"["):
        raise ArchiveError("truncated, or not a matrix or vector in Kaldi's format")
    file.seek(-len(opening), os.SEEK_CUR)  # back to just after the bracket
    lines = [file.readline()]
    while b"]" not in lines[-1]:
        lines.append(file.readline())
        if not lines[-1]:
            raise ArchiveError("truncated: no closing ]")
    lines[-1], _, rest = lines[-1].partition(b"]")
    file.seek(-len(rest), os.SEEK_CUR)
    rows = [
        row for line in b"".join(lines).replace(b";", b"\n").splitlines() if (row := line.split())
    ]
    try:
        with np.errstate(over="raise"):
            matrix = np.array(rows, dtype, ndmin=2)
    except ValueError, FloatingPointError:
        raise ArchiveError("expected rows of numbers, all of one length") from None
    return matrix[0] if len(lines) == 1 and len(matrix) == 1 else matrix


def encode_array(array: Array, bits: int | None = None) -> bytes:
    """A float32 or float64 matrix or vector in Kaldi's binary form, starting with the mark."""
    if array.ndim not in (1, 2) or array.dtype not in (np.float32, np.float64):
        raise TypeError(f"Kaldi stores float matrices and vectors, not {array.dtype}{array.shape}")
    if bits and array.ndim == 2 and array.size:
        return BINARY_MARK + compress(array, bits)
    buffer = _Buffer()
    write = _kaldi_io().write_mat if array.ndim == 2 else _kaldi_io().write_vec_flt
    write(buffer, array)
    return buffer.getvalue()


def _read_values(file: IO[bytes], dtype: Any, *shape: int) -> Array:
    if min(shape) < 0:
        raise ArchiveError("damaged header")
    # Checked before allocating, so a damaged size can't exhaust the memory.
    needed = math.prod(shape) * np.dtype(dtype).itemsize
    present = os.fstat(file.fileno()).st_size - file.tell()
    if needed > present:
        raise ArchiveError(f"truncated: {needed} more bytes expected, {max(present, 0)} found")
    if math.prod(shape) > MAX_VALUES:
        raise ArchiveError(f"holds more than the limit of {MAX_VALUES:,} numbers")
    values = np.empty(shape, dtype)
    file.readinto(values.reshape(-1).view(np.uint8))  # type: ignore[attr-defined]
    return values


def _read_compressed(file: IO[bytes], kind: bytes) -> Array:
    minimum, span = _read_values(file, "<f4", 2).tolist()
    rows, columns = _read_values(file, "<i4", 2).tolist()
    if not abs(minimum) + abs(span) <= float(np.finfo(np.float32).max):
        raise ArchiveError("damaged header")
    if kind != b"CM":
        codes = _read_values(file, "<u2" if kind == b"CM2" else "u1", rows, columns)
        return decode_uniform(codes, minimum, span)
    quartiles = decode_uniform(_read_values(file, "<u2", columns, 4), minimum, span)
    return decode_by_quartiles(_read_values(file, "u1", columns, rows), quartiles)


class _Buffer(io.BytesIO):
    mode = "wb"  # kaldi_io insists on it


@functools.cache
def _kaldi_io() -> ModuleType:
    """Import kaldi_io without its banner and its edits to the environment."""
    environment = dict(os.environ)
    with contextlib.redirect_stderr(io.StringIO()):
        import kaldi_io
    for name in ("PATH", "KALDI_ROOT"):
        if name in environment:
            os.environ[name] = environment[name]
        else:
            os.environ.pop(name, None)
    module: ModuleType = kaldi_io
    return module
