"""Total variability (Dehak et al., 2011): a piece's GMM means are the UBM's plus T·w.

w has a standard normal prior, and its posterior mean is the i-vector. With counts N_c and first
moments f_c, centred and scaled by the UBM, the posterior has precision L = I + Σ N_c T_cᵀT_c and
mean L⁻¹ Tᵀf. Both sums are one matrix product over a batch of pieces.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np
from numpy import uint64 as index  # unsigned, or numba checks every access for a negative index

from binshift.arrays import Floats, Mask
from binshift.embedding.ubm import Ubm
from binshift.jit import kernel

_BLOCK_FRAMES = 1024


class Statistics(NamedTuple):
    """Baum-Welch statistics of a batch of pieces."""

    counts: Floats  # (pieces, components)
    first: Floats  # (pieces, components × dim), in the UBM's standard deviations from its means


def collect_statistics(ubm: Ubm, pieces: Sequence[Floats]) -> Statistics:
    components, dim = ubm.means.shape
    sums = np.zeros((len(pieces), components, 1 + dim), np.float32)
    for total, frames in zip(sums, pieces, strict=True):
        for start in range(0, len(frames), _BLOCK_FRAMES):
            moments, posteriors, _ = ubm.align(frames[start : start + _BLOCK_FRAMES])
            total += posteriors.T @ moments[:, : 1 + dim]
    first = sums[:, :, 1:] - sums[:, :, :1] * ubm.means.astype(np.float32)
    first *= (ubm.variances**-0.5).astype(np.float32)
    return Statistics(sums[:, :, 0].copy(), first.reshape(len(pieces), components * dim))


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
        return self._posteriors(statistics)[0]

    def _posteriors(self, statistics: Statistics) -> tuple[Floats, Floats, Floats]:
        """The means, Tᵀf, and the packed Cholesky factors of the precisions."""
        precisions = statistics.counts @ self._squares
        precisions[:, np.cumsum(np.arange(1, self.rank + 1)) - 1] += 1
        projections = statistics.first @ self.matrix.reshape(-1, self.rank)
        means = projections.copy()
        _solve(precisions, means)
        return means, projections, precisions


def initial_matrix(statistics: Statistics, rank: int, rng: np.random.Generator) -> TotalVariability:
    """The main directions of the pieces' mean offsets. EM would take many passes to find them."""
    pieces, components = statistics.counts.shape
    usual = statistics.counts.mean(axis=0) + 1
    scale = np.sqrt(usual) / (statistics.counts + usual + 1)
    offsets = (statistics.first.reshape(pieces, components, -1) * scale[..., None]).reshape(
        pieces, -1
    )
    basis = rng.standard_normal((offsets.shape[1], rank), np.float32)
    for _ in range(3):
        basis = np.linalg.qr(offsets.T @ (offsets @ basis))[0]
    matrix = (basis * (offsets @ basis).std(axis=0)).reshape(components, -1, rank)
    return TotalVariability(matrix / np.sqrt(usual)[:, None, None])


def accumulate(model: TotalVariability, statistics: Statistics) -> dict[str, Floats]:
    """The E step. The statistics of several batches add up."""
    from scipy.linalg import blas, lapack  # only training needs it, and it is slow to import

    means, projections, factors = model._posteriors(statistics)
    second = np.empty((len(means), model.rank * (model.rank + 1) // 2), np.float32)  # E[wwᵀ]
    gain = float((means * projections).sum(dtype=float)) / 2  # log-likelihood over the UBM's
    for piece, packed in enumerate(factors):
        factor = lapack.stpttr(model.rank, packed)[0]  # LAPACK reads the same layout as Cᵀ
        gain -= float(np.log(factor.diagonal()).sum())
        covariance = lapack.spotri(factor, overwrite_c=True)[0]
        second[piece] = lapack.strttp(blas.ssyr(1, means[piece], a=covariance, overwrite_a=True))[0]
    return {
        "weighted_second": statistics.counts.T @ second,
        "cross": statistics.first.T @ means,
        "second": np.append(second.sum(axis=0), len(means)),
        "objective": np.array([gain, statistics.counts.sum(dtype=float)]),
    }


def update(model: TotalVariability, statistics: dict[str, Floats]) -> TotalVariability:
    """The M step, then a rescaling that gives w the prior's covariance (minimum divergence)."""
    rank = model.rank
    cross = statistics["cross"].reshape(model.matrix.shape)
    prior = _symmetric(statistics["second"][:-1], rank) / statistics["second"][-1]
    rescale = np.linalg.cholesky(prior)
    blocks = [
        block @ np.linalg.solve(_symmetric(packed, rank) + 1e-4 * np.eye(rank), rescale)
        for block, packed in zip(cross, statistics["weighted_second"], strict=True)
    ]
    return TotalVariability(np.array(blocks, np.float32))


@kernel
def _solve(matrices: Floats, vectors: Floats) -> None:
    """In place: each packed matrix becomes its Cholesky factor C, and each vector (CCᵀ)⁻¹ of it.

    LAPACK does the same, but importing scipy takes longer than an hour's i-vectors.
    """
    rank = vectors.shape[1]
    for piece in range(len(vectors)):
        packed, x = matrices[piece], vectors[piece]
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
def _lower(rank: int) -> Mask:
    return np.tri(rank, dtype=bool)


def _pack(symmetric: Floats) -> Floats:
    """The lower triangle, row by row: half the work in every product."""
    return symmetric[_lower(len(symmetric))]


def _symmetric(packed: Floats, rank: int) -> Floats:
    matrix = np.empty((rank, rank))
    matrix[_lower(rank)] = matrix.T[_lower(rank)] = packed
    return matrix
