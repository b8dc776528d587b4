"""Small operations on cluster labels."""

import numpy as np

from binshift.core.arrays import Floats, Ints
from binshift.core.jit import kernel


def renumber(labels: Ints) -> Ints:
    """The same groups, numbered from 0 in order of first appearance."""
    _, first, inverse = np.unique(labels, return_index=True, return_inverse=True)
    return np.argsort(np.argsort(first))[inverse]


def sum_by_label(rows: Floats, labels: Ints, weights: Floats | None = None) -> Floats:
    """Row c of the result is the weighted sum of the rows labelled c, in their precision."""
    sums = np.zeros((labels.max() + 1, *rows.shape[1:]), rows.dtype)
    factors = np.ones(len(rows), rows.dtype) if weights is None else weights.astype(rows.dtype)
    flat = np.ascontiguousarray(rows).reshape(len(rows), -1)
    _add_rows(flat, labels, factors, sums.reshape(len(sums), -1))
    return sums


def mean_by_label(rows: Floats, labels: Ints, weights: Floats | None = None) -> Floats:
    """Row c of the result is the weighted mean of the rows labelled c."""
    totals = np.bincount(labels, weights).astype(rows.dtype)
    return (sum_by_label(rows, labels, weights).T / totals).T


@kernel
def _add_rows(rows: Floats, labels: Ints, weights: Floats, sums: Floats) -> None:
    for i in range(len(rows)):
        label, weight = labels[i], weights[i]
        for d in range(rows.shape[1]):
            sums[label, d] += weight * rows[i, d]
