"""Cuts a recording's speech into pieces that each hold one speaker."""

from dataclasses import dataclass, replace
from typing import NamedTuple, Protocol

import numpy as np

from binshift.arrays import FRAME_RATE, Floats, Ints, Mask, Spans, close_gaps, moving_mean, runs
from binshift.change.binseg import detect_changes
from binshift.change.features import binseg_features
from binshift.change.statistics import STATISTICS
from binshift.neural.network import log_odds, sigmoid
from binshift.recording import Recording
from binshift.speech.detector import SpeechDetector, activities, decide
from binshift.speech.doubt import drop_doubtful

_WINDOW = 60 * FRAME_RATE
_OVERLAP_REACH = 12  # frames to each side, over which its log-odds are averaged


class Odds(NamedTuple):
    """The detectors' log-odds for each frame."""

    speaking: Floats
    changing: Floats


@dataclass(frozen=True)
class Segmentation:
    speech: Mask
    pieces: Spans  # in order; every frame of speech lies in one
    overlap: Mask  # two people speak
    odds: Odds | None = None  # if the model has a turn detector


class Segmenter(Protocol):
    def segment(self, recording: Recording) -> Segmentation: ...


@dataclass(frozen=True)
class PieceSettings:
    threshold: float = 56.0  # BinSeg's K: low, for a false change costs little and a miss much
    shortest: int = 45  # frames, for a piece that BinSeg cuts
    longest: int = 220
    pause: int = 25  # a longer pause ends a piece
    speech_threshold: float = 0.4  # under the detector's own: a turn should keep its faint ends
    sure: float = 3.5  # the log-odds that a stretch of speech must reach somewhere
    overlap_threshold: float = 0.4


@dataclass(frozen=True, eq=False)
class BinsegSegmenter:
    detector: SpeechDetector
    turn_detector: SpeechDetector | None  # models before format 3 have none
    settings: PieceSettings
    given: Mask | None = None  # the speech, where it is already known

    def segment(self, recording: Recording) -> Segmentation:
        detectors = [self.detector, self.turn_detector] if self.turn_detector else [self.detector]
        heard, odds = activities(recording.mfcc, detectors), None
        speaking, overlapping = heard[0].T
        speech = self._speech(recording, speaking) if self.given is None else self.given
        if self.turn_detector and speech.any():
            overlap_odds, changing = log_odds(heard[1]).T
            overlapping = sigmoid(moving_mean(overlap_odds, _OVERLAP_REACH))
            odds = Odds(log_odds(speaking), changing)
        overlap = speech & (overlapping > self.settings.overlap_threshold)
        return Segmentation(speech, cut_pieces(recording, speech, self.settings), overlap, odds)

    def _speech(self, recording: Recording, probabilities: Floats) -> Mask:
        lenient = replace(self.detector.settings, threshold=self.settings.speech_threshold)
        speech = decide(probabilities, lenient)
        return drop_doubtful(speech, probabilities, recording.mfcc, self.settings.sure)


def cut_pieces(recording: Recording, speech: Mask, settings: PieceSettings) -> Spans:
    """At pauses, then where BinSeg hears a change, then evenly where a piece is still long."""
    pieces = []
    for start, end in runs(close_gaps(speech, settings.pause)):
        frames = start + np.flatnonzero(speech[start:end])
        features = binseg_features(recording.mfcc[start:end])[frames - start]
        changes = detect_changes(
            features, STATISTICS["ml"], settings.threshold, settings.shortest, _WINDOW
        )
        pieces += split_frames(frames, changes, settings.longest)
    return np.array(pieces, np.int64).reshape(-1, 2)


def split_frames(frames: Ints, cuts: Ints, longest: int) -> list[tuple[int, int]]:
    """The spans of these frames, cut at positions among them and then evenly to `longest`."""
    return [
        (part[0], part[-1] + 1)
        for whole in np.split(frames, cuts)
        for part in np.array_split(whole, -(-len(whole) // longest))
    ]
