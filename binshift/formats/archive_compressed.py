"""Decoding Kaldi's compressed matrices (matrix/compressed-matrix.cc), given their raw codes."""

import numpy as np
from numpy.typing import NDArray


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
    matrix = np.empty(codes.shape[::-1], np.float32)
    for column, knots in enumerate(quartiles):
        matrix[:, column] = np.interp(codes[column], (0, 64, 192, 255), knots)
    return matrix
