"""Cuts a recording's speech into subsegments that each hold one speaker."""

from dataclasses import dataclass, replace
from itertools import chain, pairwise
from typing import NamedTuple, Protocol

import numpy as np

from binshift.activity.detectors import OverlapChangeDetector, Vad, decide, detect
from binshift.activity.postprocessing import decide_overlap, drop_unconfident
from binshift.change.binseg import detect_changes
from binshift.change.features import binseg_features
from binshift.change.statistics import STATISTICS
from binshift.core.arrays import (
    FRAME_RATE,
    Floats,
    Ints,
    Mask,
    Spans,
    close_gaps,
    runs,
)
from binshift.core.threads import map_threads
from binshift.neural.network import log_odds
from binshift.recording import Recording

_WINDOW = 60 * FRAME_RATE
_BATCH = 16  # regions of speech, for one thread


class Odds(NamedTuple):
    """The detectors' log-odds for each frame."""

    speaking: Floats
    changing: Floats


@dataclass(frozen=True)
class Segmentation:
    speech: Mask
    subsegments: Spans  # in order; every frame of speech lies in one
    overlap: Mask  # two people speak
    odds: Odds


class Segmenter(Protocol):
    def segment(self, recording: Recording) -> Segmentation: ...


@dataclass(frozen=True)
class SubsegmentSettings:
    threshold: float  # BinSeg's K: low, for a false change costs little and a miss much
    shortest: int  # frames, for a subsegment that BinSeg cuts
    longest: int
    pause: int  # a longer pause ends a subsegment
    speech_threshold: float  # under the VAD's own: a turn should keep its faint ends
    sure: float  # the log-odds that a region of speech must reach somewhere
    overlap_threshold: float
    overlap_peak: float  # the probability that a region of overlap must pass somewhere


@dataclass(frozen=True, eq=False)
class BinsegSegmenter:
    detector: Vad
    overlap_detector: OverlapChangeDetector
    settings: SubsegmentSettings
    given: Mask | None = None  # the speech, where it is already known

    def segment(self, recording: Recording) -> Segmentation:
        speech, overlap, odds = self.mark(recording)
        return Segmentation(
            speech, cut_subsegments(recording, speech, self.settings), overlap, odds
        )

    def mark(self, recording: Recording) -> tuple[Mask, Mask, Odds]:
        """The speech, the overlap and the log-odds behind them."""
        voice, detected = detect(recording.mfcc, self.detector, self.overlap_detector)
        speech = self._speech(recording, voice.speech) if self.given is None else self.given
        overlap = speech.copy()
        if speech.any():
            overlap &= decide_overlap(
                detected.overlap, self.settings.overlap_threshold, self.settings.overlap_peak
            )
        return speech, overlap, Odds(log_odds(voice.speech), log_odds(detected.change))

    def _speech(self, recording: Recording, probabilities: Floats) -> Mask:
        lenient = replace(self.detector.settings, threshold=self.settings.speech_threshold)
        speech = decide(probabilities, lenient)
        return drop_unconfident(speech, probabilities, recording.mfcc, self.settings.sure)


def cut_subsegments(recording: Recording, speech: Mask, settings: SubsegmentSettings) -> Spans:
    """At pauses, then where BinSeg finds a change, then evenly where a subsegment is still long."""

    def cut(regions: Spans) -> list[tuple[int, int]]:
        subsegments = []
        for start, end in regions.tolist():
            spoken = np.flatnonzero(speech[start:end])
            features = binseg_features(recording.mfcc[start:end])[spoken]
            changes = detect_changes(
                features, STATISTICS["ml"], settings.threshold, settings.shortest, _WINDOW
            )
            subsegments += split_frames(start + spoken, changes, settings.longest)
        return subsegments

    regions = runs(close_gaps(speech, settings.pause))
    batches = np.split(regions, range(_BATCH, len(regions), _BATCH))
    return np.array(list(chain.from_iterable(map_threads(cut, batches))), np.int64).reshape(-1, 2)


def split_frames(frames: Ints, cuts: Ints, longest: int) -> list[tuple[int, int]]:
    """The spans of these frames, cut at positions among them and then evenly to `longest`."""
    edges = [0]
    for start, end in pairwise([0, *cuts.tolist(), len(frames)]):
        count = -(-(end - start) // longest)
        size, longer = divmod(end - start, count)
        edges += [start + part * size + min(part, longer) for part in range(1, count + 1)]
    return [(frames[start], frames[end - 1] + 1) for start, end in pairwise(edges)]
