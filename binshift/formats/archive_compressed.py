"""Kaldi's compressed matrices (matrix/compressed-matrix.cc)."""

import numpy as np
from numpy.typing import NDArray

_KNOTS = (0, 64, 192, 255)
# (4, 256): the value of each code, as a weighted sum of a column's four percentiles.
_WEIGHTS = np.array([np.interp(range(256), _KNOTS, knot) for knot in np.eye(4)], np.float32)


def decode_uniform(
    codes: NDArray[np.unsignedinteger], minimum: float, span: float
) -> NDArray[np.float32]:
    """CM2 and CM3: 16-bit or 8-bit codes spread evenly over the matrix's range."""
    step = np.float32(span / np.iinfo(codes.dtype).max)
    return np.float32(minimum) + step * codes.astype(np.float32)


def decode_by_quartiles(
    codes: NDArray[np.uint8], quartiles: NDArray[np.float32]
) -> NDArray[np.float32]:
    """CM: a column's codes 0, 64, 192 and 255 stand for its percentiles 0, 25, 75 and 100.

    Both arguments have a row for each column of the result, as they are stored.
    """
    starts = 256 * np.arange(len(codes), dtype=np.int32)
    return (quartiles @ _WEIGHTS).ravel().take(np.add(codes.T, starts, order="C"))


def compress(matrix: NDArray[np.float32], bits: int) -> bytes:
    """A matrix with at least one number, from its token on: CM for 8 bits, CM2 for 16."""
    minimum, span = float(matrix.min()), float(np.ptp(matrix)) or 1.0
    header = np.array([minimum, span], "<f4").tobytes() + np.array(matrix.shape, "<i4").tobytes()
    scaled = (matrix - np.float32(minimum)) * np.float32(65535 / span)
    if bits == 16:
        return b"CM2 " + header + np.rint(scaled).astype("<u2").tobytes()
    rows, columns = len(matrix), np.ascontiguousarray(scaled.T)
    knots = np.rint(np.sort(columns)[:, [0, rows // 4, 3 * rows // 4, -1]])
    steps = np.arange(4, dtype=np.float32)  # Kaldi keeps the percentiles strictly increasing
    knots = np.maximum.accumulate(knots - steps, axis=1).clip(0, 65532) + steps
    codes = np.zeros_like(columns)
    for low, width, count in zip(knots.T, np.diff(knots).T, (64, 128, 63), strict=False):
        codes += count * ((columns - low[:, None]) / width[:, None]).clip(0, 1)
    return b"CM " + header + knots.astype("<u2").tobytes() + np.rint(codes).astype("u1").tobytes()
