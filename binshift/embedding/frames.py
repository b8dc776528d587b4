"""The frames that a speaker model sees: cepstra of its own band, and their slopes."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from binshift.core.arrays import Floats, Ints
from binshift.core.jit import kernel
from binshift.errors import BinshiftError
from binshift.features.bandwidth import filters_within, to_log_energies
from binshift.features.mfcc import MfccSettings, dct_matrix

_REACH = 2  # frames to each side, for a slope


@dataclass(frozen=True)
class Band:
    low_freq: float
    high_freq: float
    num_ceps: int  # from c1: the level says nothing about the speaker
    num_deltas: int  # from c0
    stride: int = 2  # frames overlap so much that every second one says nearly all

    def __post_init__(self) -> None:
        if not 0 <= self.num_deltas <= self.num_ceps + 1 or self.stride < 1:
            raise ValueError("expected 0 <= num-deltas <= num-ceps + 1, and a stride from 1")


@dataclass(frozen=True)
class FrontEnd:
    features: MfccSettings
    band: Band

    @property
    def filters(self) -> int:
        return self._to_energies.shape[1]

    def sample(self, frames: Ints) -> Ints:
        return frames[:: self.band.stride]

    def frames(self, mfcc: Floats, frames: Ints) -> Floats:
        """(len(frames), num_ceps + num_deltas), for frame numbers in increasing order."""
        out = np.empty((len(frames), self.band.num_ceps + self.band.num_deltas), np.float32)
        if len(frames):
            first = max(0, frames[0] - _REACH)
            _gather(mfcc[first : frames[-1] + _REACH + 1] @ self._projection, frames - first, out)
        return out

    def spectra(self, mfcc: Floats, frames: Ints) -> Floats:
        """The band's log filterbank, for the network: the mean of each two of the frames."""
        pairs = np.take(mfcc, frames[::2], axis=0)
        pairs += np.take(mfcc, np.minimum(frames[::2] + 1, len(mfcc) - 1), axis=0)
        return pairs @ self._to_energies / 2

    @cached_property
    def _to_energies(self) -> Floats:
        used = filters_within(self.band.low_freq, self.band.high_freq, self.features)
        return to_log_energies(self.features.num_filters)[:, used]

    @cached_property
    def _projection(self) -> Floats:
        """From the stored cepstra to those of the band's filters alone."""
        filters, num_ceps = self.filters, self.band.num_ceps
        if filters <= num_ceps:
            raise BinshiftError(f"a band of {filters} filters has no {num_ceps} cepstra")
        return (self._to_energies @ dct_matrix(filters, num_ceps + 1)).astype(np.float32)


@kernel
def _gather(cepstra: Floats, frames: Ints, out: Floats) -> None:
    last, num_ceps = len(cepstra) - 1, cepstra.shape[1] - 1
    for row, t in enumerate(frames):
        now, slopes = cepstra[t, 1:], out[row, num_ceps:]
        back1, back2 = cepstra[max(t - 1, 0)], cepstra[max(t - 2, 0)]
        next1, next2 = cepstra[min(t + 1, last)], cepstra[min(t + 2, last)]
        for j in range(num_ceps):
            out[row, j] = now[j]
        for j in range(len(slopes)):
            slopes[j] = (next1[j] - back1[j] + 2 * (next2[j] - back2[j])) / 10
