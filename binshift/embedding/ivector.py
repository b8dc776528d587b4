"""Total variability (Dehak et al., 2011): a subsegment's GMM means are the UBM's plus T·w.

w has a standard normal prior, and its posterior mean is the i-vector. With counts N_c and first
moments f_c, centred and scaled by the UBM, the posterior has precision L = I + Σ N_c T_cᵀT_c and
mean L⁻¹ Tᵀf. Both sums are one matrix product over a batch of subsegments.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np
from numpy import uint64 as index  # unsigned, or numba checks every access for a negative index

from binshift.core.arrays import Floats, Mask
from binshift.core.jit import kernel
from binshift.embedding.ubm import Ubm

_BLOCK_FRAMES = 1024


class Statistics(NamedTuple):
    """Baum-Welch statistics of a batch of subsegments."""

    counts: Floats  # (subsegments, components)
    first: (
        Floats  # (subsegments, components × dim), in the UBM's standard deviations from its means
    )


def collect_statistics(ubm: Ubm, subsegments: Sequence[Floats]) -> Statistics:
    components, dim = ubm.means.shape
    sums = np.zeros((len(subsegments), components, 1 + dim), np.float32)
    for total, frames in zip(sums, subsegments, strict=True):
        for start in range(0, len(frames), _BLOCK_FRAMES):
            moments, posteriors, _ = ubm.align(frames[start : start + _BLOCK_FRAMES])
            total += posteriors.T @ moments[:, : 1 + dim]
    first = sums[:, :, 1:] - sums[:, :, :1] * ubm.means.astype(np.float32)
    first *= (ubm.variances**-0.5).astype(np.float32)
    return Statistics(sums[:, :, 0].copy(), first.reshape(len(subsegments), components * dim))


@dataclass(frozen=True, eq=False)
class TotalVariability:
    matrix: Floats  # T, float32 (components, dim, rank)

    @property
    def rank(self) -> int:
        return self.matrix.shape[2]

    @cached_property
    def _squares(self) -> Floats:
        """Each T_cᵀT_c, packed."""
        return np.array([_pack(block.T @ block) for block in self.matrix])

    def ivectors(self, statistics: Statistics) -> Floats:
        return self.posteriors(statistics)[0]

    def posteriors(self, statistics: Statistics) -> tuple[Floats, Floats, Floats]:
        """The means, Tᵀf, and the packed Cholesky factors of the precisions."""
        precisions = statistics.counts @ self._squares
        precisions[:, np.cumsum(np.arange(1, self.rank + 1)) - 1] += 1
        projections = statistics.first @ self.matrix.reshape(-1, self.rank)
        means = projections.copy()
        _solve(precisions, means)
        return means, projections, precisions


@kernel
def _solve(matrices: Floats, vectors: Floats) -> None:
    """In place: each packed matrix becomes its Cholesky factor C, and each vector (CCᵀ)⁻¹ of it.

    LAPACK does the same, but importing scipy takes longer than an hour's i-vectors.
    """
    rank = vectors.shape[1]
    for subsegment in range(len(vectors)):
        packed, x = matrices[subsegment], vectors[subsegment]
        for i in range(rank):
            row = packed[i * (i + 1) // 2 :]
            for j in range(i + 1):
                rest, above = row[j], index(j * (j + 1) // 2)
                for k in range(index(j)):
                    rest -= row[k] * packed[above + k]
                row[j] = np.sqrt(rest) if j == i else rest / packed[above + index(j)]
            rest = x[i]
            for k in range(index(i)):
                rest -= row[k] * x[k]
            x[i] = rest / row[i]
        for i in range(rank - 1, -1, -1):
            row = packed[i * (i + 1) // 2 :]
            solved = x[i] = x[i] / row[i]
            for k in range(index(i)):
                x[k] -= row[k] * solved


@cache
def lower_triangle(rank: int) -> Mask:
    return np.tri(rank, dtype=bool)


def _pack(symmetric: Floats) -> Floats:
    """The lower triangle, row by row: half the work in every product."""
    return symmetric[lower_triangle(len(symmetric))]
