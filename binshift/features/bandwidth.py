"""The filterbank behind the cepstra, and whether a recording lacks the top of it."""

from functools import cache

import numpy as np

from binshift.core.arrays import SAMPLE_RATE, Floats, Mask
from binshift.features.mfcc import MfccSettings, dct_matrix, filterbank
from binshift.features.spectrum import FFT_SIZE

DECIBEL = float(np.log(10) / 10)  # in the natural logarithm of energy

_SAMPLED_FRAMES = 20_000
_BANDS = (2000, 3400), (4400, 5600), (6500, 7000)  # Hz: the top of a telephone's, and two above it
# Above its cut-off, audio holds only the window's leakage, some 40 dB under the band below. To the
# wide model, an empty band makes all voices alike, so a thin MP3 counts as narrow, as a call does.
_NARROW_DROP = 24 * DECIBEL
# A studio's noise may fill the band above a caller's line, but it doesn't rise with the voice.
_LINE_DROP, _LINE_RISE = 12 * DECIBEL, 0.1


@cache
def to_log_energies(num_filters: int) -> Floats:
    """cepstra @ matrix = log filterbank energies."""
    return dct_matrix(num_filters, num_filters).T.astype(np.float32)


def filters_within(low: float, high: float, settings: MfccSettings) -> Mask:
    centres = filterbank(settings).argmax(axis=1) * SAMPLE_RATE / FFT_SIZE
    return (low <= centres) & (centres <= high)


@cache
def _to_band_levels(settings: MfccSettings) -> Floats:
    """cepstra @ matrix = the mean log energy in each of `_BANDS`."""
    energies = to_log_energies(settings.num_ceps)
    return np.column_stack(
        [energies[:, filters_within(*band, settings)].mean(axis=1) for band in _BANDS]
    )


def is_narrow(mfcc: Floats, settings: MfccSettings = MfccSettings()) -> bool:
    """Measured on the sound itself, since calls often come upsampled. Give it speech frames."""
    if not len(mfcc):
        return False
    levels = mfcc[:: 1 + len(mfcc) // _SAMPLED_FRAMES] @ _to_band_levels(settings)
    below, _, top = np.percentile(levels, 90, axis=0)
    if below - top > _NARROW_DROP:
        return True
    by_level, fifth = levels[levels[:, 0].argsort(), :2], 1 + len(levels) // 5
    quiet, loud = np.median([by_level[:fifth], by_level[-fifth:]], axis=1)
    return bool(loud[0] - loud[1] > _LINE_DROP and (loud - quiet) @ [-_LINE_RISE, 1] < 0)
