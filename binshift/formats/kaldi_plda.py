"""Kaldi's `plda` file (ivector/plda.cc): a mean, a transform, and between-speaker variances."""

from pathlib import Path

import numpy as np

from binshift.core.arrays import Floats
from binshift.formats.archive_arrays import (
    BINARY_MARK,
    ArchiveError,
    encode_array,
    open_kaldi_file,
    read_binary_array,
    read_text_array,
    read_token,
    starts_binary,
)
from binshift.formats.atomic import atomic_path


def read_plda(path: str | Path) -> tuple[Floats, Floats, Floats]:
    """(mean, transform, psi) from a binary or text model."""
    with open_kaldi_file(path) as file:
        binary = starts_binary(file)
        if read_token(file) != b"<Plda>":
            raise ArchiveError("not a Kaldi PLDA model")
        mean, transform, psi = (
            read_binary_array(file) if binary else read_text_array(file, np.float64)
            for _ in range(3)
        )
        if read_token(file) != b"</Plda>":
            raise ArchiveError("truncated: no </Plda>")
        if (mean.ndim, psi.ndim) != (1, 1) or transform.shape != (psi.size, mean.size):
            raise ArchiveError("the sizes of the mean, the transform and psi disagree")
        if not all(np.isfinite(part).all() for part in (mean, transform, psi)) or (psi < 0).any():
            raise ArchiveError("holds NaN, infinity or a negative variance")
    return mean.astype(float), transform.astype(float), psi.astype(float)


def write_plda(path: str | Path, mean: Floats, transform: Floats, psi: Floats) -> None:
    parts = (encode_array(np.asarray(part, np.float64)) for part in (mean, transform, psi))
    body = b"".join(part.removeprefix(BINARY_MARK) for part in parts)
    with atomic_path(path) as temporary:
        temporary.write_bytes(BINARY_MARK + b"<Plda> " + body + b"</Plda> ")
