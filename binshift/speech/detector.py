"""The two detectors, which give two probabilities for each frame.

The speech detector hears whether anyone speaks, and roughly whether two do. The turn detector
begins with layers along frequency, and hears whether two speak and whether the speakers change.
Such layers take far more unfamiliar sounds for speech, so one network doesn't do both jobs.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from binshift.arrays import Floats, Mask, close_gaps, lengths, runs, span_mask
from binshift.neural import network, spectral
from binshift.speech.inputs import (
    MEAN_REACH,
    PEAK_REACH,
    STEP_FRAMES,
    detector_inputs,
    fine_spectra,
    half_steps,
)

_BLOCK_FRAMES = 12_000
_DIGITAL_SILENCE = -60.0  # a mean log energy that only the floor of the features gives


@dataclass(frozen=True)
class SpeechSettings:
    threshold: float = 0.5
    longest_gap: int = 10  # frames; a gap this short is closed
    shortest: int = 12  # frames; less speech than this is dropped


@dataclass(frozen=True, eq=False)
class SpeechDetector:
    layers: list[Floats]
    settings: SpeechSettings = SpeechSettings()

    @property
    def context(self) -> int:
        """The frames to each side that a decision depends on."""
        reaches = sum(map(network.reach, range(len(spectral.split_layers(self.layers)[1]) - 2)))
        return STEP_FRAMES * (PEAK_REACH + MEAN_REACH + reaches + 1)

    def activity(self, mfcc: Floats) -> Floats:
        """(frames, 2): the probabilities of speech and overlap, or of overlap and a change."""
        return activities(mfcc, [self])[0]

    def probabilities(self, mfcc: Floats) -> Floats:
        return self.activity(mfcc)[:, 0]

    def speech(self, mfcc: Floats) -> Mask:
        return decide(self.probabilities(mfcc), self.settings)

    def logits(self, spectra: Floats, inputs: Floats) -> Floats:
        front, trunk = spectral.split_layers(self.layers)
        if front:
            inputs = spectral.forward(front, fine_spectra(spectra), inputs).output
        return network.logits(trunk, inputs)


def activities(mfcc: Floats, detectors: Sequence[SpeechDetector]) -> list[Floats]:
    """Each one's `activity`. They share their inputs, which cost as much as a network."""
    results: list[Floats] = [np.zeros((len(mfcc), 2), np.float32) for _ in detectors]
    context = max(detector.context for detector in detectors)
    for start in range(0, len(mfcc), _BLOCK_FRAMES):
        first, end = max(0, start - context), min(start + _BLOCK_FRAMES, len(mfcc))
        spectra = half_steps(mfcc[first : end + context])
        inputs = detector_inputs(spectra)
        position = (np.arange(start, end) - first + 0.5) / STEP_FRAMES - 0.5
        for detector, result in zip(detectors, results, strict=True):
            for output, steps in enumerate(network.sigmoid(detector.logits(spectra, inputs)).T):
                result[start:end, output] = np.interp(position, np.arange(len(steps)), steps)
    for result in results:
        result[mfcc[:, 0] < _DIGITAL_SILENCE * np.sqrt(mfcc.shape[1])] = 0
    return results


def decide(probabilities: Floats, settings: SpeechSettings) -> Mask:
    spans = runs(close_gaps(probabilities > settings.threshold, settings.longest_gap))
    return span_mask(spans[lengths(spans) >= settings.shortest], len(probabilities))
