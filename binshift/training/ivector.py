"""EM for the total-variability matrix (Dehak et al., 2011)."""

import numpy as np

from binshift.core.arrays import Floats
from binshift.embedding.ivector import Statistics, TotalVariability, unpack


def initial_matrix(statistics: Statistics, rank: int, rng: np.random.Generator) -> TotalVariability:
    """PCA of the subsegments' supervectors. From a random T, EM would take many passes."""
    subsegments, components = statistics.counts.shape
    usual = statistics.counts.mean(axis=0) + 1
    scale = np.sqrt(usual) / (statistics.counts + usual + 1)
    offsets = (statistics.first.reshape(subsegments, components, -1) * scale[..., None]).reshape(
        subsegments, -1
    )
    basis: Floats = rng.standard_normal((offsets.shape[1], rank), np.float32)
    for _ in range(3):
        basis = np.linalg.qr(offsets.T @ (offsets @ basis))[0]
    matrix = (basis * (offsets @ basis).std(axis=0)).reshape(components, -1, rank)
    return TotalVariability(matrix / np.sqrt(usual)[:, None, None])


def accumulate(model: TotalVariability, statistics: Statistics) -> dict[str, Floats]:
    """The E step. The statistics of several batches add up."""
    from scipy.linalg import blas, lapack  # only training needs it, and it is slow to import

    precisions, projections = model.natural_parameters(statistics)
    means, second = np.empty_like(projections), np.empty_like(precisions)  # E[w], E[wwᵀ]
    gain = 0.0  # log-likelihood over the UBM's
    for subsegment, packed in enumerate(precisions):
        factor = lapack.spotrf(lapack.stpttr(model.rank, packed)[0], overwrite_a=True)[0]
        means[subsegment] = lapack.spotrs(factor, projections[subsegment])[0]
        gain += float(means[subsegment] @ projections[subsegment]) / 2
        gain -= float(np.log(factor.diagonal()).sum())
        covariance = lapack.spotri(factor, overwrite_c=True)[0]
        second[subsegment] = lapack.strttp(
            blas.ssyr(1, means[subsegment], a=covariance, overwrite_a=True)
        )[0]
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
    prior = unpack(statistics["second"][:-1], rank) / statistics["second"][-1]
    rescale = np.linalg.cholesky(prior)
    blocks = [
        block @ np.linalg.solve(unpack(packed, rank) + 1e-4 * np.eye(rank), rescale)
        for block, packed in zip(cross, statistics["weighted_second"], strict=True)
    ]
    return TotalVariability(np.array(blocks, np.float32))
