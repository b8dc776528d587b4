"""Cuts a recording's speech into pieces that each hold one speaker."""

from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np

from binshift.arrays import FRAME_RATE, Ints, Mask, Spans, close_gaps, runs
from binshift.change.binseg import detect_changes
from binshift.change.features import binseg_features
from binshift.change.statistics import STATISTICS
from binshift.recording import Recording
from binshift.speech.detector import SpeechDetector, decide
from binshift.speech.doubt import drop_doubtful

_WINDOW = 60 * FRAME_RATE


@dataclass(frozen=True)
class Segmentation:
    speech: Mask
    pieces: Spans  # in order; every frame of speech lies in one
    overlap: Mask  # two people speak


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


@dataclass(frozen=True)
class BinsegSegmenter:
    detector: SpeechDetector
    settings: PieceSettings

    def segment(self, recording: Recording) -> Segmentation:
        activity = self.detector.activity(recording.mfcc)
        lenient = replace(self.detector.settings, threshold=self.settings.speech_threshold)
        speech = decide(activity[:, 0], lenient)
        speech = drop_doubtful(speech, activity[:, 0], recording.mfcc, self.settings.sure)
        overlap = speech & (activity[:, 1] > self.settings.overlap_threshold)
        return Segmentation(speech, cut_pieces(recording, speech, self.settings), overlap)


@dataclass(frozen=True, eq=False)
class GivenSpeech:
    """For a recording whose speech is already known."""

    speech: Mask
    settings: PieceSettings

    def segment(self, recording: Recording) -> Segmentation:
        pieces = cut_pieces(recording, self.speech, self.settings)
        return Segmentation(self.speech, pieces, np.zeros_like(self.speech))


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
