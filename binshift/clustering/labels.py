"""Small operations on cluster labels."""

import numpy as np

from binshift.core.arrays import Floats, Ints
from binshift.core.jit import kernel


def renumber(labels: Ints) -> Ints:
    """The same groups, numbered from 0 in order of first appearance."""
    _, first, inverse = np.unique(labels, return_index=True, return_inverse=True)
    return np.argsort(np.argsort(first))[inverse]


def sum_by_label(rows: Floats, labels: Ints) -> Floats:
    """Row c of the result is the sum of the rows labelled c."""
    sums = np.zeros((labels.max() + 1, rows.shape[1]), rows.dtype)
    _add_rows(rows, labels, sums)
    return sums


def mean_by_label(rows: Floats, labels: Ints, weights: Floats | None = None) -> Floats:
    """Row c of the result is the weighted mean of the rows labelled c, in their precision."""
    weighted = rows if weights is None else rows * weights[:, None].astype(rows.dtype)
    return sum_by_label(weighted, labels) / np.bincount(labels, weights)[:, None].astype(rows.dtype)


@kernel
def _add_rows(rows: Floats, labels: Ints, sums: Floats) -> None:
    for i in range(len(rows)):
        label = labels[i]
        for d in range(rows.shape[1]):
            sums[label, d] += rows[i, d]
