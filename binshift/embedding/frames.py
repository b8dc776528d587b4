"""The frames that a speaker model sees: cepstra of its own band, and their deltas."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from binshift.core.arrays import Floats, Ints
from binshift.errors import BinshiftError
from binshift.features.bandwidth import filters_within, to_log_energies
from binshift.features.mfcc import MfccSettings, dct_matrix

_NEIGHBOURS = np.arange(-2, 3)[:, None]  # Δ[t] = Σ n·c[t + n] / Σ n²
_BLOCK_FRAMES = 1024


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
        num_ceps, num_deltas = self.band.num_ceps, self.band.num_deltas
        out = np.empty((len(frames), num_ceps + num_deltas), np.float32)
        for start in range(0, len(frames), _BLOCK_FRAMES):
            block, rows = frames[start : start + _BLOCK_FRAMES], out[start : start + _BLOCK_FRAMES]
            first = max(0, block[0] - 2)
            cepstra = mfcc[first : block[-1] + 3] @ self.projection
            near = cepstra.take(block - first + _NEIGHBOURS, axis=0, mode="clip")
            rows[:, :num_ceps] = near[2, :, 1:]
            rows[:, num_ceps:] = (near[3] - near[1] + 2 * (near[4] - near[0]))[:, :num_deltas] / 10
        return out

    def spectra(self, mfcc: Floats, frames: Ints) -> Floats:
        """The band's log filterbank, for the network: the mean of each two of the frames."""
        pairs = mfcc[frames[::2]] + mfcc[np.minimum(frames[::2] + 1, len(mfcc) - 1)]
        return pairs @ self._to_energies / 2

    @cached_property
    def _to_energies(self) -> Floats:
        used = filters_within(self.band.low_freq, self.band.high_freq, self.features)
        return to_log_energies(self.features.num_filters)[:, used]

    @cached_property
    def projection(self) -> Floats:
        """From the stored cepstra to those of the band's filters alone."""
        filters, num_ceps = self.filters, self.band.num_ceps
        if filters <= num_ceps:
            raise BinshiftError(f"a band of {filters} filters has no {num_ceps} cepstra")
        return (self._to_energies @ dct_matrix(filters, num_ceps + 1)).astype(np.float32)
