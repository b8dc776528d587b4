"""The likelihood ratio R(t) at every candidate of an interval (Zdansky, 2006, Eq. 3), exactly.

With a 1 put before each frame, the moments M = Σ xxᵀ of n frames hold their count, sum and
products, and the covariance has log|Σ| = log|M| − (d + 1) log n. One more frame is a rank-one
update of M = LDLᵀ, which takes d² steps where a new factorisation takes d³. An interval is cut into
lanes that grow side by side, so that every inner loop runs along the CPU's vectors.
"""

from typing import NamedTuple

import numpy as np

from binshift.core.arrays import Floats
from binshift.core.jit import kernel, subroutine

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
        centre = features[::_GRID].mean(axis=0, dtype=np.float64)  # keeps the sums small
        np.subtract(features, centre, out=self._frames[:length, 1:])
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


def best_split(features: Floats, min_length: int) -> Split:
    """The best split of all the features."""
    scanner = Scanner(features, min_length)
    scanner.grow_heads(0, len(features))
    scanner.grow_tails(0, len(features))
    return scanner.best_split(0, len(features))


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
    lead = direction * origin % _GRID  # lanes start on the grid, so the first idles this long
    steps = -(-(lead + length) // (_GRID * _LANES)) * _GRID

    # One function owns these arrays, and counts unsigned, so that the loops need no checks.
    factors, new = np.empty((size, size, _LANES)), np.empty((size, _LANES))
    log_dets, shrink = np.empty(_LANES), np.empty(_LANES)
    part, pull = np.empty(_LANES), np.empty(_LANES)
    for j in range(size):
        for i in range(j, size):
            before = moments[origin // _GRID, j, i]
            for frame in range(origin - origin % _GRID, origin):
                before += frames[frame, j] * frames[frame, i]
            for lane in range(_LANES):
                factors[j, i, lane] = 0
            for lane in range(1, -(-(lead + length) // steps)):
                point = (origin + direction * (lane * steps - lead)) // _GRID
                factors[j, i, lane] = direction * (moments[point, j, i] - before)
    _factorise(factors, log_dets, part)

    for step in range(steps):
        for lane in range(_LANES):
            done = lane * steps + step - lead
            t = np.uint64(origin + done if direction > 0 else origin - done - 1)
            for i in range(size):
                new[i, lane] = frames[t, i] if 0 <= done < length else 0.0  # zeros add nothing
            shrink[lane] = 1.0  # ends as |M| before the update over |M| after it
        for j in range(size):
            for lane in range(_LANES):
                part[lane], pivot = new[j, lane], factors[j, j, lane]
                grown = factors[j, j, lane] = pivot + shrink[lane] * part[lane] * part[lane]
                share = shrink[lane] / grown
                pull[lane], shrink[lane] = share * part[lane], share * pivot
            for i in range(np.uint64(j + 1), np.uint64(size)):
                for lane in range(_LANES):
                    factor = factors[j, i, lane]
                    rest = new[i, lane] - part[lane] * factor
                    new[i, lane], factors[j, i, lane] = rest, factor + pull[lane] * rest
        for lane in range(_LANES):
            count = lane * steps + step - lead + 1
            if 0 < count <= length:
                log_dets[lane] -= np.log(shrink[lane])
                out[origin + direction * count] = count * (log_dets[lane] - size * logs[count - 1])


@subroutine
def _factorise(matrices: Floats, log_dets: Floats, column: Floats) -> None:
    """Turn each lane's M into D on the diagonal and Lᵀ above it. `column` is scratch space."""
    size = len(matrices)
    for lane in range(_LANES):
        log_dets[lane] = 0
    for j in range(size):
        for lane in range(_LANES):
            matrices[j, j, lane] += RIDGE if j else 1e-15  # the count starts at zero
            log_dets[lane] += np.log(matrices[j, j, lane])
        for i in range(j + 1, size):
            for lane in range(_LANES):
                column[lane] = matrices[j, i, lane] / matrices[j, j, lane]
            for k in range(i, size):
                for lane in range(_LANES):
                    matrices[i, k, lane] -= column[lane] * matrices[j, k, lane]
            for lane in range(_LANES):
                matrices[j, i, lane] = column[lane]
