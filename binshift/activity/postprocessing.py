"""VAD and overlap post-processing: drops the regions in which the detector is never confident.

A cough or a door may pass the threshold, but somewhere in a spoken phrase the VAD is certain.
Likewise one voice and its reverberation may pass for two, but seldom with certainty.
"""

import numpy as np

from binshift.core.arrays import FRAME_RATE, Floats, Mask, close_gaps, lengths, runs, span_mask
from binshift.features.bandwidth import DECIBEL
from binshift.neural.network import log_odds, sigmoid

_SURE_FRAMES = 10
_PAUSE = 25  # frames; a word this near to a phrase is in its region
_LEAST = 1.5  # the lowest peak log-odds required, even in a noisy recording
_FAINT = (10, 25)  # dB under the median speech, over which the required peak doubles
_SUSTAINED = 3 * FRAME_RATE  # log-odds over 1, summed, that do as well: a distant voice goes on
_OVERLAP_REACH = 12  # frames to each side


def drop_unconfident(speech: Mask, probabilities: Floats, mfcc: Floats, sure: float) -> Mask:
    """`sure` is the log-odds that a region must hold for a tenth of a second."""
    regions = runs(close_gaps(speech, _PAUSE))
    if not len(regions):
        return speech
    logits = log_odds(probabilities)
    peaks = np.array([_peak(logits[a:b]) for a, b in regions])
    evidence = np.array([(logits[a:b] - 1).clip(0).sum() for a, b in regions])
    levels = np.array([_peak(mfcc[a:b, 0]) for a, b in regions])
    levels /= np.sqrt(mfcc.shape[1]) * DECIBEL
    weights = lengths(regions) * sigmoid(peaks)
    required = sure * np.interp(_median(levels, weights) - levels, _FAINT, (1, 2))
    least = _LEAST * min(1, len(speech) / FRAME_RATE)  # it is never sure of a syllable alone
    required = np.minimum(required, max(least, _median(peaks, weights) - 1))
    return speech & span_mask(regions[(peaks >= required) | (evidence > _SUSTAINED)], len(speech))


def overlap_log_odds(probabilities: Floats) -> Floats:
    """Averaged over about a syllable."""
    window = np.full(2 * _OVERLAP_REACH + 1, 1 / (2 * _OVERLAP_REACH + 1), np.float32)
    padded = np.pad(log_odds(probabilities), _OVERLAP_REACH, "symmetric")
    return np.convolve(padded, window, "valid")


def decide_overlap(probabilities: Floats, threshold: float, peak: float) -> Mask:
    """Hysteresis: the regions over `threshold` that somewhere pass `peak`."""
    smoothed = sigmoid(overlap_log_odds(probabilities))
    regions = runs(smoothed > threshold)
    confident = np.array([smoothed[a:b].max() > peak for a, b in regions], bool)
    return span_mask(regions[confident], len(smoothed))


def _peak(values: Floats) -> float:
    return float(np.sort(values)[-min(len(values), _SURE_FRAMES)])


def _median(values: Floats, weights: Floats) -> float:
    return float(np.quantile(values, 0.5, weights=weights, method="inverted_cdf"))
