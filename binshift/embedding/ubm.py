"""The universal background model: a mixture of diagonal Gaussians over everyone's speech."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from binshift.core.arrays import Floats

BLOCK_FRAMES = 1024  # a block's posteriors stay in the processor's cache


@dataclass(frozen=True, eq=False)
class Ubm:
    weights: Floats  # (components,)
    means: Floats  # (components, dim)
    variances: Floats
    sharpness: float = 1.0  # scales log-likelihoods; under 1, posteriors are flatter

    @cached_property
    def _coefficients(self) -> Floats:
        """log w·N(x) = [1, x, x²] @ this, for every component at once."""
        terms = np.log(2 * np.pi * self.variances) + self.means**2 / self.variances
        constant = np.log(self.weights) - terms.sum(axis=1) / 2
        parts = [constant, (self.means / self.variances).T, -0.5 / self.variances.T]
        return (self.sharpness * np.vstack(parts)).astype(np.float32)

    def align(self, frames: Floats) -> tuple[Floats, Floats, Floats]:
        """Each frame's [1, x, x²], its posteriors over the components, and its log-likelihood."""
        count, dim = frames.shape
        moments = np.empty((count, 1 + 2 * dim), np.float32)
        moments[:, 0], moments[:, 1 : 1 + dim], moments[:, 1 + dim :] = 1, frames, frames * frames
        posteriors = moments @ self._coefficients
        best = posteriors.max(axis=1, keepdims=True)
        posteriors -= best
        # The floor keeps out subnormal numbers, which are slow.
        np.exp(np.maximum(posteriors, -24, out=posteriors), out=posteriors)
        totals = posteriors @ np.ones((len(self.weights), 1), np.float32)
        posteriors *= 1 / totals
        return moments, posteriors, (best + np.log(totals))[:, 0]
