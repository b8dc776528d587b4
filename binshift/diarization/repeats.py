"""Finds audio that is played again, such as an announcement or a jingle.

Its copies hardly scatter, so each of its phrases would pass for a speaker of its own.
"""

import numpy as np

from binshift.clustering.neighbours import score_blocks
from binshift.clustering.overcluster import cells
from binshift.core.arrays import Ints
from binshift.diarization.subsegments import Subsegments

_NEAR = 0.3  # of the squared distance that one voice's subsegments of these lengths usually have
_CELL = 2048  # subsegments that are searched together


def first_copies(subsegments: Subsegments) -> Ints:
    """For each subsegment, the earliest one of which it is a copy, or else itself."""
    vectors = subsegments.vectors.astype(np.float32, copy=False)
    variances = 1 / subsegments.seconds.clip(1, 2)
    first = np.arange(len(vectors))
    if len(first) < 2:
        return first
    steps = 1 - np.einsum("nd,nd->n", vectors[1:], vectors[:-1])  # neighbours mostly share a voice
    scale = np.quantile(steps / (variances[1:] + variances[:-1]), 0.25)
    limits = (_NEAR * scale * variances + 1e-6).astype(np.float32)
    for cell in cells(vectors, _CELL):
        for rows, cosines in score_blocks(vectors[cell], vectors[cell]):
            near = 1 - cosines < limits[cell[rows], None] + limits[cell]
            first[cell[rows]] = np.where(near.any(axis=1), cell[near.argmax(axis=1)], cell[rows])
    while (first != first[first]).any():
        first = first[first]
    return first
