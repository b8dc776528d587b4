"""VAD post-processing: drops the regions of speech in which the VAD is never confident.

A cough or a door may pass the threshold, but somewhere in a spoken phrase the VAD is certain.
"""

import numpy as np

from binshift.core.arrays import FRAME_RATE, Floats, Mask, close_gaps, lengths, runs, span_mask
from binshift.features.bandwidth import DECIBEL
from binshift.neural.network import log_odds, sigmoid

_SURE_FRAMES = 10
_PAUSE = 25  # frames; a word this near to a phrase is judged with it
_LEAST = 1.5  # log-odds that are asked even where all the speech is hard to hear
_FAINT = (10, 25)  # dB under the usual speech, over which the demand doubles
_SUSTAINED = 3 * FRAME_RATE  # log-odds over 1, summed, that do as well: a distant voice goes on


def drop_unconfident(speech: Mask, probabilities: Floats, mfcc: Floats, sure: float) -> Mask:
    """`sure` is the log-odds that a region must hold for a tenth of a second."""
    regions = runs(close_gaps(speech, _PAUSE))
    if not len(regions):
        return speech
    frame_odds = log_odds(probabilities)
    odds = np.array([_peak(frame_odds[a:b]) for a, b in regions])
    evidence = np.array([(frame_odds[a:b] - 1).clip(0).sum() for a, b in regions])
    levels = np.array([_peak(mfcc[a:b, 0]) for a, b in regions])
    levels /= np.sqrt(mfcc.shape[1]) * DECIBEL
    weights = lengths(regions) * sigmoid(odds)
    demand = sure * np.interp(_median(levels, weights) - levels, _FAINT, (1, 2))
    least = _LEAST * min(1, len(speech) / FRAME_RATE)  # it is never sure of a syllable alone
    demand = np.minimum(demand, max(least, _median(odds, weights) - 1))
    return speech & span_mask(regions[(odds >= demand) | (evidence > _SUSTAINED)], len(speech))


def _peak(values: Floats) -> float:
    return float(np.sort(values)[-min(len(values), _SURE_FRAMES)])


def _median(values: Floats, weights: Floats) -> float:
    return float(np.quantile(values, 0.5, weights=weights, method="inverted_cdf"))
