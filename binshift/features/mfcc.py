"""MFCC in python_speech_features' conventions, a block of float32 at a time.

By default there are as many cepstra as filters, like Kaldi's high-resolution MFCC. Nothing of the
filterbank is lost, so one pass serves every model: each takes the band and the order it wants.
"""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from binshift.core.arrays import SAMPLE_RATE, Floats
from binshift.core.jit import kernel
from binshift.features.spectrum import FFT_SIZE, STEP, WINDOW, filter_energies

_BLOCK_FRAMES = 1024  # a block's arrays stay in the processor's cache


@dataclass(frozen=True)
class MfccSettings:
    num_filters: int = 56
    num_ceps: int = 56
    low_freq: float = 60.0
    high_freq: float = 7600.0
    preemphasis: float = 0.97
    remove_offset: bool = True
    dynamic_range: float = 70.0  # dB under a frame's mean; a fixed floor would depend on the level

    def __post_init__(self) -> None:
        if not 0 <= self.low_freq < self.high_freq <= SAMPLE_RATE / 2:
            raise ValueError("the band must lie between 0 and 8000 Hz")
        if not 13 <= self.num_ceps <= self.num_filters:
            raise ValueError("--num-ceps must lie between 13 and --num-filters")


@cache
def filterbank(settings: MfccSettings) -> Floats:
    """(filters, FFT bins): python_speech_features' mel filters.

    Its matrix for the default settings is stored, because importing it imports scipy.
    """
    if settings == MfccSettings():
        with np.load(Path(__file__).with_name("default_filterbank.npz")) as stored:
            return stored["filters"]
    from python_speech_features import get_filterbanks

    band = settings.low_freq, settings.high_freq
    return get_filterbanks(settings.num_filters, FFT_SIZE, SAMPLE_RATE, *band)


@cache
def dct_matrix(size: int, num_ceps: int) -> Floats:
    """The orthonormal DCT-II, (size, num_ceps): log energies @ matrix = cepstra."""
    matrix = np.cos(np.outer(np.arange(size) + 0.5, np.arange(num_ceps)) * np.pi / size)
    return matrix / np.linalg.norm(matrix, axis=0)


class MfccStream:
    """Takes samples in chunks of any size, and gives each frame once its window is full."""

    def __init__(self, settings: MfccSettings = MfccSettings()) -> None:
        self._settings = settings
        self._filters = (filterbank(settings) / FFT_SIZE).astype(np.float32)
        self._dct = dct_matrix(settings.num_filters, settings.num_ceps).astype(np.float32)
        self._window = np.hamming(WINDOW).astype(np.float32)
        self._pending = np.empty(0, np.float32)  # from one sample before the next frame

    def push(self, samples: Floats) -> Floats:
        if not len(self._pending):
            # Pre-emphasis needs a sample before the first; a zero would make an offset a click.
            self._pending = samples[:1] * self._settings.remove_offset
        signal = np.concatenate([self._pending, samples], dtype=np.float32)
        count = max(0, (len(signal) - 1 - WINDOW) // STEP + 1)
        cepstra = np.empty((count, self._settings.num_ceps), np.float32)
        for first in range(0, count, _BLOCK_FRAMES):
            self._fill(signal[first * STEP :], cepstra[first : first + _BLOCK_FRAMES])
        self._pending = signal[count * STEP :].copy()
        return cepstra

    def _fill(self, signal: Floats, cepstra: Floats) -> None:
        settings = self._settings
        energies = filter_energies(
            signal,
            len(cepstra),
            self._window,
            self._filters,
            settings.preemphasis,
            settings.remove_offset,
        )
        floor = np.float32(10 ** (-settings.dynamic_range / 10))
        energies += floor * energies.mean(axis=1, keepdims=True) + np.float32(1e-30)
        _transform(np.log(energies, out=energies), self._dct, cepstra)


def mfcc(samples: Floats, settings: MfccSettings = MfccSettings()) -> Floats:
    """(frames, cepstra), with c0 first. Frame t covers 25 ms from t × 10 ms."""
    return MfccStream(settings).push(samples)


@kernel
def _transform(rows: Floats, matrix: Floats, out: Floats) -> None:
    """rows @ matrix. BLAS rounds differently with the number of rows, and so with the chunking."""
    whole = len(matrix) - len(matrix) % 4
    for t in range(len(rows)):
        for j in range(out.shape[1]):
            out[t, j] = 0
        for k in range(0, whole, 4):  # four at a time, for a quarter of the loads and stores
            a, b, c, d = rows[t, k], rows[t, k + 1], rows[t, k + 2], rows[t, k + 3]
            for j in range(out.shape[1]):
                near = a * matrix[k, j] + b * matrix[k + 1, j]
                out[t, j] += near + c * matrix[k + 2, j] + d * matrix[k + 3, j]
        for k in range(whole, len(matrix)):
            for j in range(out.shape[1]):
                out[t, j] += rows[t, k] * matrix[k, j]
