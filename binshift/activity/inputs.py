"""The detectors' inputs: the log filterbank every 40 ms, normalised by its local peak and mean.

Nothing here depends on the level or on audio more than a few seconds away, so a quiet speaker is
not normalised by a loud one's level, and a stream gets the same answer as a file.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from binshift.core.arrays import Floats, moving_mean
from binshift.features.bandwidth import DECIBEL, to_log_energies
from binshift.neural.spectral import side_by_side

STEP_FRAMES = 4
PEAK_REACH = 40  # steps to each side
MEAN_REACH = 25
_RANGE = 70 * DECIBEL  # under the nearby peak; digital silence is no different from this
_DEPTH = 52 * DECIBEL  # of the valleys in one spectrum
_COARSE = 4  # filters to a band of the surroundings' spectrum


def half_steps(mfcc: Floats) -> Floats:
    """The log filterbank every 20 ms, for a whole number of steps."""
    if missing := -len(mfcc) % STEP_FRAMES:
        mfcc = np.pad(mfcc, ((0, missing), (0, 0)), "edge")
    return (mfcc[::2] + mfcc[1::2]) @ (to_log_energies(mfcc.shape[1]) / 2)


def detector_inputs(spectra: Floats) -> Floats:
    """(steps, inputs): two half steps less the local mean, and that mean in coarse bands."""
    halves = spectra.reshape(-1, 2, spectra.shape[1])
    loudest = np.pad(halves.max(axis=(1, 2)), PEAK_REACH, "edge")
    peak = sliding_window_view(loudest, 2 * PEAK_REACH + 1).max(axis=1)
    halves = np.maximum(halves - peak[:, None, None], np.float32(-_RANGE))
    mean = moving_mean((halves[:, 0] + halves[:, 1]) / 2, MEAN_REACH)
    detail = (halves - mean[:, None]).reshape(len(halves), -1)
    return np.hstack([detail, mean[:, 1::_COARSE] + np.float32(_RANGE / 2)]) / 2


def fine_spectra(spectra: Floats) -> Floats:
    """For the layers along frequency, which detect two voices by their harmonics."""
    spectra = np.concatenate([spectra, spectra[-1:]])
    spectra -= spectra.max(axis=1, keepdims=True)
    return side_by_side(np.maximum(spectra, np.float32(-_DEPTH), out=spectra) / 3)
