"""Exact neighbour search, a block of rows at a time, so that no N x N matrix is ever held."""

from collections.abc import Iterator

import numpy as np

from binshift.core.arrays import Floats, Ints
from binshift.core.jit import kernel

BLOCK_SCORES = 1 << 18  # 1 MB, which stays in cache
FEWEST_ROWS = 256  # a matrix product of fewer rows waits on memory


def score_blocks(left: Floats, right: Floats) -> Iterator[tuple[slice, Floats]]:
    """The rows of `left @ right.T`, in order."""
    step = max(FEWEST_ROWS, BLOCK_SCORES // max(len(right), 1))
    for start in range(0, len(left), step):
        rows = slice(start, start + step)
        yield rows, left[rows] @ right.T


def nearest(left: Floats, right: Floats, k: int) -> tuple[Ints, Floats]:
    """For each row of `left`, its k best rows of `right` (all, if fewer) and their scores."""
    k = min(k, len(right))
    indices = np.empty((len(left), k), np.int64)
    scores = np.empty((len(left), k), np.float32)
    for rows, block in score_blocks(left, right):
        indices[rows], scores[rows] = largest(block, k)
    return indices, scores


def largest(scores: Floats, k: int, floor: float = -np.inf) -> tuple[Ints, Floats]:
    """The columns and values of each row's k largest entries, best first; ties go to the first.

    Where fewer are over `floor`, it fills the row.
    """
    columns = np.zeros((len(scores), k), np.int64)
    values = np.full((len(scores), k), floor, np.float32)
    _insert_largest(scores, columns, values)
    return columns, values


@kernel
def _insert_largest(scores: Floats, columns: Ints, values: Floats) -> None:
    k = values.shape[1]
    for i in range(len(scores)):
        worst = values[i, k - 1]
        for j in range(scores.shape[1]):
            if scores[i, j] > worst:
                place = k - 1
                while place > 0 and values[i, place - 1] < scores[i, j]:
                    columns[i, place] = columns[i, place - 1]
                    values[i, place] = values[i, place - 1]
                    place -= 1
                columns[i, place], values[i, place] = j, scores[i, j]
                worst = values[i, k - 1]
