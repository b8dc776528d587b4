"""Anyone's embeddings, from a Kaldi ark or scp file."""

import re

import numpy as np

from binshift.core.arrays import Floats
from binshift.errors import BinshiftError
from binshift.formats.archive import read_ark, read_scp

MAX_DIMENSION = 4096
MAX_NUMBERS = 250_000_000  # 1 GB

_KIND = re.compile(r"(?P<prefix>ark|scp)(?:,\w+)*:(?P<path>.+)|.+\.(?P<suffix>ark|scp)", re.I)


def names_embeddings(name: str) -> bool:
    """NAME.ark, NAME.scp, or Kaldi's ark:NAME and scp:NAME."""
    return bool(_KIND.fullmatch(name))


def read_embeddings(names: list[str], limit: int) -> dict[str, Floats]:
    """Up to `limit` vectors by key, all finite, not zero, and of one length."""
    vectors: dict[str, Floats] = {}
    dimension = 0
    for name in names:
        if not (match := _KIND.fullmatch(name)):
            raise BinshiftError(f"{name}: not an ark or scp file; embeddings and audio don't mix")
        path = match["path"] or name
        read = read_scp if (match["prefix"] or match["suffix"]).lower() == "scp" else read_ark
        for key, array in read(path):
            dimension = dimension or array.size
            if problem := "is listed twice" if key in vectors else _problem(array, dimension):
                raise BinshiftError(f"{path}: {key} {problem}")
            vectors[key] = array.ravel().astype(np.float32)
            if len(vectors) > (most := min(limit, MAX_NUMBERS // dimension)):
                raise BinshiftError(f"{path}: more than {most:,} embeddings; split the pool")
    if not vectors:
        raise BinshiftError(f"{', '.join(names)}: no embeddings")
    return vectors


def _problem(array: Floats, dimension: int) -> str:
    if array.ndim > 1 and len(array) > 1:
        return f"is a matrix of {len(array)} rows, not an embedding"
    if not 2 <= array.size <= MAX_DIMENSION:
        return f"has {array.size} dimensions; expected 2 to {MAX_DIMENSION}"
    if array.size != dimension:
        return f"has {array.size} dimensions, the first had {dimension}"
    if not 1e-15 < np.abs(array).max() < 1e15:
        return "is all zeros, or holds NaN or huge values"
    return ""
