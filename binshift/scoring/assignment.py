"""The best one-to-one pairing: the linear assignment problem."""

import numpy as np

from binshift.core.arrays import Floats, Ints


def best_pairs(gain: Floats) -> tuple[Ints, Ints]:
    """The rows and columns, each used at most once, whose gains have the largest sum."""
    if gain.shape[0] > gain.shape[1]:
        columns, rows = best_pairs(gain.T)
        return rows, columns
    rows = np.arange(len(gain))
    columns = gain.argmax(axis=1) if gain.size else rows
    if len(set(columns.tolist())) < len(rows):  # Usually no two rows want the same column.
        from scipy.optimize import linear_sum_assignment  # slower to import than most scoring

        rows, columns = linear_sum_assignment(gain, maximize=True)
    return rows, columns
