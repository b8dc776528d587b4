"""Kaldi's log mel filterbank without dither, which speaker-embedding networks are trained on."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from binshift.core.arrays import SAMPLE_RATE, Floats
from binshift.features.spectrum import FFT_SIZE, STEP, WINDOW, filter_energies

_LOW_FREQ = 20
_PREEMPHASIS = 0.97


@dataclass(frozen=True)
class Convention:
    window: Floats
    full_scale: float  # matters only through the floor under the logarithm


WESPEAKER = Convention(np.hamming(WINDOW).astype(np.float32), 32768)
THREE_D_SPEAKER = Convention(np.hanning(WINDOW).astype(np.float32) ** 0.85, 1)  # Povey's window


def fbank(samples: Floats, convention: Convention, num_filters: int = 80) -> Floats:
    """(frames, filters), frame for frame with the MFCC."""
    count = max(0, (len(samples) - WINDOW) // STEP + 1)
    signal = np.concatenate([samples[:1], samples], dtype=np.float32) * convention.full_scale
    filters = _mel_filters(num_filters)
    energies = filter_energies(signal, count, convention.window, filters, _PREEMPHASIS, True)
    return np.log(np.maximum(energies, np.finfo(np.float32).eps))


@cache
def _mel_filters(count: int) -> Floats:
    """Triangles on the mel scale, with corners that are not rounded to FFT bins."""
    bins = np.log1p(np.fft.rfftfreq(FFT_SIZE, 1 / SAMPLE_RATE) / 700)
    corners, width = np.linspace(np.log1p(_LOW_FREQ / 700), bins[-1], count + 2, retstep=True)
    return np.maximum(0, 1 - np.abs(bins - corners[1:-1, None]) / width).astype(np.float32)
