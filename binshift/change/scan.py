"""The likelihood ratio R(t) at every candidate of an interval (Eq. 3), exactly.

With a 1 put before each frame, the moments M = Σ xxᵀ of n frames hold their count, sum and
products, and the covariance has log|Σ| = log|M| − (d + 1) log n. One more frame is a rank-one
update of M = LDLᵀ, which takes d² steps where a new factorisation takes d³. An interval is cut into
lanes that grow side by side, so that every inner loop runs along the CPU's vectors.
"""

from typing import NamedTuple

import numpy as np

from binshift.arrays import Floats
from binshift.jit import kernel

RIDGE = 1e-3  # added to each scatter matrix, which digital silence would make singular
_GRID = 16  # frames between the stored moments that lanes start from
_LANES = 32


class Split(NamedTuple):
    position: int  # the first frame of the right part
    ratio: float


class Scanner:
    """Finds best splits within one window of features.

    head[t] and tail[t] are n log|Σ| of the frames before and after t in the interval being split.
    A part shares one end with its parent, so one of the two is already right.
    """

    def __init__(self, features: Floats, min_length: int) -> None:
        length, self.dim = features.shape
        self.min_length = min_length
        self._frames = np.zeros((length + -length % _GRID, self.dim + 1))
        self._frames[:length, 0] = 1
        self._frames[:length, 1:] = features - features[::_GRID].mean(axis=0)  # for precision
        self._moments = _running_moments(self._frames)
        self._logs = np.log(np.arange(1, length + 1))
        self._head, self._tail = np.zeros((2, length + 1))

    def grow_heads(self, start: int, end: int) -> None:
        _grow(self._frames, self._moments, self._logs, start, end, self._head)

    def grow_tails(self, start: int, end: int) -> None:
        _grow(self._frames, self._moments, self._logs, end, start, self._tail)

    def best_split(self, start: int, end: int) -> Split:
        """Eq. 4, once the heads are grown from `start` and the tails from `end`."""
        candidates = slice(start + self.min_length, end - self.min_length + 1)
        costs = self._head[candidates] + self._tail[candidates]
        best = int(costs.argmin())
        return Split(candidates.start + best, float(self._head[end] - costs[best]))


@kernel
def _add_moments(total: Floats, frames: Floats, start: int, end: int) -> None:
    for t in range(start, end):
        for i in range(len(total)):
            for j in range(len(total)):
                total[i, j] += frames[t, i] * frames[t, j]


def _running_moments(frames: Floats) -> Floats:
    """The moments of the frames before each grid point (Eqs. 14 and 15)."""
    size = frames.shape[1]
    blocks = frames.reshape(-1, _GRID, size)
    moments = np.zeros((len(blocks) + 1, size, size))
    np.matmul(blocks.transpose(0, 2, 1), blocks, out=moments[1:])
    return np.cumsum(moments, axis=0, out=moments)


@kernel
def _grow(
    frames: Floats, moments: Floats, logs: Floats, origin: int, end: int, out: Floats
) -> None:
    """out[t] = n log|Σ| of the n frames between `origin` and t, for each t as far as `end`."""
    size = frames.shape[1]
    direction, length = (1 if end > origin else -1), abs(end - origin)
    lead = direction * origin % _GRID
    lanes = _LANES
    steps = -(-(lead + length) // (_GRID * lanes)) * _GRID
    before = moments[origin // _GRID].copy()
    _add_moments(before, frames, origin - origin % _GRID, origin)
    factor = np.zeros((size, size, lanes))
    for lane in range(1, lanes):
        done = lane * steps - lead
        if done < length:
            at = (origin + direction * done) // _GRID
            for j in range(size):
                for i in range(j, size):
                    factor[j, i, lane] = direction * (moments[at, j, i] - before[j, i])
    logdet = np.zeros(lanes)
    w = np.zeros((size, lanes))
    alpha = np.empty(lanes)
    beta = np.empty(lanes)
    for j in range(size):
        for l in range(lanes):
            factor[j, j, l] += RIDGE if j else 1e-15
            logdet[l] += np.log(factor[j, j, l])
        for i in range(j + 1, size):
            for l in range(lanes):
                beta[l] = factor[j, i, l] / factor[j, j, l]
            for k in range(i, size):
                for l in range(lanes):
                    factor[i, k, l] -= beta[l] * factor[j, k, l]
            for l in range(lanes):
                factor[j, i, l] = beta[l]
    for step in range(steps):
        for l in range(lanes):
            done = l * steps + step - lead
            alpha[l] = 1.0
            if 0 <= done < length:
                t = origin + done if direction > 0 else origin - done - 1
                for i in range(size):
                    w[i, l] = frames[t, i]
            else:
                for i in range(size):
                    w[i, l] = 0.0
        for j in range(size):
            for l in range(lanes):
                p = w[j, l]
                d = factor[j, j, l]
                grown = d + alpha[l] * p * p
                share = alpha[l] / grown
                factor[j, j, l] = grown
                beta[l] = share * p
                alpha[l] = share * d
            for i in range(j + 1, size):
                for l in range(lanes):
                    r = w[i, l] - w[j, l] * factor[j, i, l]
                    w[i, l] = r
                    factor[j, i, l] += beta[l] * r
        for l in range(lanes):
            n = l * steps + step - lead + 1
            logdet[l] -= np.log(alpha[l])
            if 0 < n <= length:
                out[origin + direction * n] = n * (logdet[l] - size * logs[n - 1])
