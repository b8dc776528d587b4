"""EM for the universal background model."""

from dataclasses import replace

import numpy as np

from binshift.core.arrays import Floats
from binshift.embedding.ubm import BLOCK_FRAMES, Ubm

_VARIANCE_FLOOR = 0.02  # of the variance of all the data


def initial_ubm(frames: Floats, components: int, rng: np.random.Generator) -> Ubm:
    """Wide Gaussians, each part of the way from the mean to a random frame."""
    mean, variance = frames.mean(axis=0, dtype=float), frames.var(axis=0, dtype=float) + 1e-6
    means = (frames[rng.choice(len(frames), components)] + mean) / 2
    return Ubm(np.full(components, 1 / components), means, np.tile(variance, (components, 1)))


def accumulate(ubm: Ubm, frames: Floats) -> dict[str, Floats]:
    """The E step. The statistics of several batches add up."""
    ubm = replace(ubm, sharpness=1.0)
    sums, likelihood = np.zeros((len(ubm.weights), 1 + 2 * frames.shape[1])), 0.0
    for start in range(0, len(frames), BLOCK_FRAMES):
        moments, posteriors, likelihoods = ubm.align(frames[start : start + BLOCK_FRAMES])
        sums += posteriors.T @ moments
        likelihood += likelihoods.sum(dtype=float)
    return {"sums": sums, "objective": np.array([likelihood, len(frames)])}


def update(ubm: Ubm, statistics: dict[str, Floats]) -> Ubm:
    """The M step. A component that saw next to nothing stays where it was."""
    sums = statistics["sums"]
    counts, seen = sums[:, :1] + 1e-6, sums[:, :1] > 3
    means, squares = np.hsplit(sums[:, 1:] / counts, 2)
    overall_mean, overall_square = np.split(sums[:, 1:].sum(axis=0) / counts.sum(), 2)
    floor = _VARIANCE_FLOOR * (overall_square - overall_mean**2) + 1e-8
    return Ubm(
        weights=counts[:, 0] / counts.sum(),
        means=np.where(seen, means, ubm.means),
        variances=np.where(seen, np.maximum(squares - means**2, floor), ubm.variances),
        sharpness=ubm.sharpness,
    )
