"""Two small networks over the filterbank: the VAD, and the overlap and change detector.

The second begins with layers along frequency, which resolve two sets of harmonics. Such layers
take far more unfamiliar sounds for speech, so one network doesn't do both jobs.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from binshift.activity.inputs import (
    MEAN_REACH,
    PEAK_REACH,
    STEP_FRAMES,
    detector_inputs,
    fine_spectra,
    half_steps,
)
from binshift.core.arrays import Floats, Mask, close_gaps, lengths, runs, span_mask
from binshift.core.threads import map_threads
from binshift.neural import network, spectral

_BLOCK_FRAMES = 12_000
_DIGITAL_SILENCE = -60.0  # a mean log energy that only the floor of the features gives


@dataclass(frozen=True)
class SpeechSettings:
    threshold: float
    longest_gap: int  # frames; a gap this short is closed
    shortest: int  # frames; less speech than this is dropped


class VoiceActivity(NamedTuple):
    """Probabilities for each frame."""

    speech: Floats
    overlap: Floats  # rough; the overlap and change detector's is better


class OverlapAndChange(NamedTuple):
    """Probabilities for each frame."""

    overlap: Floats
    change: Floats  # of a speaker change within 0.1 s


@dataclass(frozen=True, eq=False)
class Vad:
    layers: list[Floats]
    settings: SpeechSettings

    def activity(self, mfcc: Floats) -> VoiceActivity:
        return VoiceActivity(*_frame_probabilities(mfcc, [self.layers])[0])

    def probabilities(self, mfcc: Floats) -> Floats:
        return self.activity(mfcc).speech

    def speech(self, mfcc: Floats) -> Mask:
        return decide(self.probabilities(mfcc), self.settings)


@dataclass(frozen=True, eq=False)
class OverlapChangeDetector:
    layers: list[Floats]


def detect(
    mfcc: Floats, vad: Vad, detector: OverlapChangeDetector
) -> tuple[VoiceActivity, OverlapAndChange]:
    """Both at once: they share their inputs, which cost as much as a network."""
    first, second = _frame_probabilities(mfcc, [vad.layers, detector.layers])
    return VoiceActivity(*first), OverlapAndChange(*second)


def receptive_field(layers: Sequence[Floats]) -> int:
    """The frames to each side that a network's output depends on."""
    reaches = sum(map(network.reach, range(len(spectral.split_layers(layers)[1]) - 2)))
    return STEP_FRAMES * (PEAK_REACH + MEAN_REACH + reaches + 1)


def _frame_probabilities(mfcc: Floats, networks: Sequence[Sequence[Floats]]) -> Floats:
    """(networks, 2 outputs, frames)"""
    results = np.zeros((len(networks), 2, len(mfcc)), np.float32)
    context = max(map(receptive_field, networks))

    def fill(start: int) -> None:
        first, end = max(0, start - context), min(start + _BLOCK_FRAMES, len(mfcc))
        spectra = half_steps(mfcc[first : end + context])
        inputs = detector_inputs(spectra)
        position = (np.arange(start, end) - first + 0.5) / STEP_FRAMES - 0.5
        block = results[..., start:end]
        for layers, result in zip(networks, block, strict=True):
            for output, steps in enumerate(network.sigmoid(_logits(layers, spectra, inputs)).T):
                result[output] = np.interp(position, np.arange(len(steps)), steps)
        block[..., mfcc[start:end, 0] < _DIGITAL_SILENCE * np.sqrt(mfcc.shape[1])] = 0

    list(map_threads(fill, range(0, len(mfcc), _BLOCK_FRAMES)))
    return results


def _logits(layers: Sequence[Floats], spectra: Floats, inputs: Floats) -> Floats:
    front, trunk = spectral.split_layers(layers)
    if front:
        inputs = spectral.forward(front, fine_spectra(spectra), inputs).output
    return network.logits(trunk, inputs)


def decide(probabilities: Floats, settings: SpeechSettings) -> Mask:
    spans = runs(close_gaps(probabilities > settings.threshold, settings.longest_gap))
    return span_mask(spans[lengths(spans) >= settings.shortest], len(probabilities))
