"""The speech detector: for each frame, whether anyone speaks and whether two do."""

from dataclasses import dataclass

import numpy as np

from binshift.arrays import Floats, Mask, close_gaps, lengths, runs, span_mask
from binshift.neural import network
from binshift.speech.inputs import MEAN_REACH, PEAK_REACH, STEP_FRAMES, detector_inputs, half_steps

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
        reaches = sum(map(network.reach, range(len(self.layers) - 2)))
        return STEP_FRAMES * (PEAK_REACH + MEAN_REACH + reaches + 1)

    def activity(self, mfcc: Floats) -> Floats:
        """(frames, 2): the probabilities of speech and of overlapping speech."""
        result = np.zeros((len(mfcc), 2), np.float32)
        for start in range(0, len(mfcc), _BLOCK_FRAMES):
            first = max(0, start - self.context)
            block = half_steps(mfcc[first : start + _BLOCK_FRAMES + self.context])
            steps = network.sigmoid(network.logits(self.layers, detector_inputs(block)))
            frames = np.arange(start, min(start + _BLOCK_FRAMES, len(mfcc)))
            position = (frames - first + 0.5) / STEP_FRAMES - 0.5
            for output in range(2):
                result[frames, output] = np.interp(
                    position, np.arange(len(steps)), steps[:, output]
                )
        result[mfcc[:, 0] < _DIGITAL_SILENCE * np.sqrt(mfcc.shape[1])] = 0
        return result

    def probabilities(self, mfcc: Floats) -> Floats:
        return self.activity(mfcc)[:, 0]

    def speech(self, mfcc: Floats) -> Mask:
        return decide(self.probabilities(mfcc), self.settings)


def decide(probabilities: Floats, settings: SpeechSettings) -> Mask:
    spans = runs(close_gaps(probabilities > settings.threshold, settings.longest_gap))
    return span_mask(spans[lengths(spans) >= settings.shortest], len(probabilities))
