"""Total variability (Dehak et al., 2011): a piece's GMM means are the UBM's plus T·w.

w has a standard normal prior, and its posterior mean is the i-vector. With counts N_c and first
moments f_c, centred and scaled by the UBM, the posterior has precision L = I + Σ N_c T_cᵀT_c and
mean L⁻¹ Tᵀf. Both sums are one matrix product over a batch of pieces.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.linalg import blas, lapack

from binshift.arrays import Floats
from binshift.embedding.ubm import Ubm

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

    def _posteriors(self, statistics: Statistics) -> tuple[Floats, Floats, list[Floats]]:
        """The means, Tᵀf, and the Cholesky factors of the precisions."""
        precisions = statistics.counts @ self._squares
        precisions[:, np.cumsum(np.arange(1, self.rank + 1)) - 1] += 1
        projections = statistics.first @ self.matrix.reshape(-1, self.rank)
        means, factors = np.empty_like(projections), []
        for piece, packed in enumerate(precisions):
            factor, means[piece], _ = lapack.sposv(
                _unpack(packed, self.rank), projections[piece], overwrite_a=True
            )
            factors.append(factor)
        return means, projections, factors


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
    means, projections, factors = model._posteriors(statistics)
    second = np.empty((len(means), model.rank * (model.rank + 1) // 2), np.float32)  # E[wwᵀ]
    gain = float((means * projections).sum(dtype=float)) / 2  # log-likelihood over the UBM's
    for piece, factor in enumerate(factors):
        gain -= float(np.log(factor.diagonal()).sum())
        covariance = lapack.spotri(factor, overwrite_c=True)[0]
        second[piece] = _pack(blas.ssyr(1, means[piece], a=covariance, overwrite_a=True))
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


def _pack(matrix: Floats) -> Floats:
    """The upper triangle, column by column: half the work in every product."""
    return lapack.strttp(matrix)[0]


def _unpack(packed: Floats, rank: int) -> Floats:
    return lapack.stpttr(rank, packed)[0]


def _symmetric(packed: Floats, rank: int) -> Floats:
    upper = lapack.dtpttr(rank, packed)[0]
    return np.triu(upper) + np.triu(upper, 1).T
