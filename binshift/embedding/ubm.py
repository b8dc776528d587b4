"""The universal background model: a mixture of diagonal Gaussians over everyone's speech."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from binshift.core.arrays import Floats
from binshift.core.jit import kernel

BLOCK_FRAMES = 1024  # a block's posteriors stay in the processor's cache


@dataclass(frozen=True, eq=False)
class Ubm:
    weights: Floats  # (components,)
    means: Floats  # (components, dim)
    variances: Floats
    sharpness: float = (
        1.0  # scales the log-likelihoods; under 1 a frame spreads over more Gaussians
    )

    @cached_property
    def _coefficients(self) -> Floats:
        """log w·N(x) = [1, x, x²] @ this, for every component at once."""
        terms = np.log(2 * np.pi * self.variances) + self.means**2 / self.variances
        constant = np.log(self.weights) - terms.sum(axis=1) / 2
        parts = [constant, (self.means / self.variances).T, -0.5 / self.variances.T]
        return (self.sharpness * np.vstack(parts)).astype(np.float32)

    def align(self, frames: Floats) -> tuple[Floats, Floats, Floats]:
        """Each frame's [1, x, x²], its posteriors over the components, and its log-likelihood."""
        moments = _moments(frames)
        posteriors = moments @ self._coefficients
        return moments, posteriors, _softmax(posteriors)


@kernel
def _moments(frames: Floats) -> Floats:
    count, dim = frames.shape
    out = np.empty((count, 1 + 2 * dim), np.float32)
    for t in range(count):
        out[t, 0] = 1
        first, second = out[t, 1:], out[t, 1 + dim :]
        for j in range(dim):
            first[j] = frames[t, j]
        for j in range(dim):
            second[j] = frames[t, j] * frames[t, j]
    return out


@kernel
def _softmax(scores: Floats) -> Floats:
    """In place, row by row. Gives the log of each row's sum of exponentials."""
    totals, f = np.empty(len(scores), np.float32), np.float32
    for t in range(len(scores)):
        row = scores[t]
        best, total = _largest(row), f(0)
        for c in range(len(row)):
            # exp(x) = exp(x / 32)³², by its series: a call to exp would not be vectorised.
            x = (row[c] - best) * f(1 / 32)
            x = x if x > f(-0.75) else f(-0.75)
            y = f(1) + x * (
                f(1) + x * (f(1 / 2) + x * (f(1 / 6) + x * (f(1 / 24) + x * f(1 / 120))))
            )
            for _ in range(5):
                y *= y
            row[c] = y
            total += y
        scale = f(1) / total
        for c in range(len(row)):
            row[c] *= scale
        totals[t] = best + np.log(total)
    return totals


@kernel
def _largest(row: Floats) -> np.float32:
    """Compared as integers, which vectorises: flipping a negative float's bits keeps the order."""
    bits, best = row.view(np.int32), np.int32(-(2**31))
    for c in range(len(bits)):
        best = max(best, np.int32(bits[c] ^ ((bits[c] >> 31) & 0x7FFFFFFF)))
    return np.int32(best ^ ((best >> 31) & 0x7FFFFFFF)).view(np.float32)
