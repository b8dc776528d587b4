"""Cuts speech into subsegments of one speaker, as long as they can be.

The embedder is slow, and weak on less than two seconds. So the default system, which costs next to
nothing, first says where the speaker stays the same, and the segmentation network may object.
"""

from dataclasses import dataclass, replace

import numpy as np

from binshift.accurate.activity import local_activity
from binshift.accurate.network import Network
from binshift.activity.detectors import SpeechSettings, decide, detect
from binshift.activity.postprocessing import overlap_log_odds
from binshift.core.arrays import FRAME_RATE, Floats, Ints, Mask, Spans, close_gaps, runs
from binshift.diarization.segmentation import Segmentation, split_frames
from binshift.model import Model
from binshift.neural.network import log_odds, sigmoid
from binshift.pipeline import Analysis, analyse, find_turns, label_subsegments
from binshift.recording import Recording

_SILENT = 0.05  # the default VAD's probability of speech, under which it is sure


@dataclass(frozen=True)
class SegmenterSettings:
    hop: int  # frames between the network's windows of 1000
    detector_share: float  # the default detectors' weight in the log-odds of speech, overlap
    speech: SpeechSettings
    overlap_threshold: float
    change_cost: float  # frames for which another local speaker must lead
    pause: int  # a longer pause ends a subsegment
    shortest: int
    longest: int

    def __post_init__(self) -> None:
        if not (0 < self.hop <= 1000 and 0 < self.shortest <= self.longest):
            raise ValueError("expected a hop from 1 to 1000, and 0 < shortest <= longest")


@dataclass(frozen=True)
class NetworkSegmenter:
    network: Network
    default: Model
    settings: SegmenterSettings

    def segment(self, recording: Recording) -> Segmentation:
        if not len(recording.mfcc):
            return self.default.segmenter.segment(recording)
        assert recording.samples is not None
        settings = self.settings
        voice, detected = detect(
            recording.mfcc, self.default.detector, self.default.overlap_detector
        )
        silent = voice.speech < _SILENT
        activity = local_activity(self.network, recording.samples, silent, settings.hop)
        speech, overlap = fuse_activity(activity.counts(), voice.speech, detected.overlap, settings)
        first_look = analyse(recording, self.default.given_speech(speech))
        changes = np.union1d(activity.changes(settings.change_cost), self._changes(first_look))
        subsegments = cut_subsegments(speech, changes, settings)
        return Segmentation(speech, subsegments, overlap, first_look.segmentation.odds)

    def _changes(self, analysis: Analysis) -> Ints:
        """The default system's speaker changes, without those that overlap would add."""
        single = replace(
            analysis.segmentation, overlap=np.zeros_like(analysis.segmentation.overlap)
        )
        labels = label_subsegments(analysis, self.default)
        turns = find_turns(replace(analysis, segmentation=single), self.default, labels)
        return np.array([round(turn.start * FRAME_RATE) - 1 for turn in turns], int)


def fuse_activity(
    counts: Floats, speech: Floats, overlap: Floats, settings: SegmenterSettings
) -> tuple[Mask, Mask]:
    """Speech and overlap, from the network's `counts` and the default detectors' probabilities.

    Log-odds are averaged, so a detector that is certain outweighs an uncertain one.
    """
    network = log_odds(np.stack([1 - counts[:, 0], counts[:, 2]]))
    default = np.stack([log_odds(speech), overlap_log_odds(overlap)])
    fused = sigmoid(network + settings.detector_share * (default - network))
    spoken = decide(fused[0], settings.speech)
    return spoken, spoken & (fused[1] > settings.overlap_threshold)


def cut_subsegments(speech: Mask, changes: Ints, settings: SegmenterSettings) -> Spans:
    """At long pauses, then at changes that leave `shortest` frames, then evenly to `longest`."""
    subsegments = []
    for start, end in runs(close_gaps(speech, settings.pause)):
        frames, cuts = start + np.flatnonzero(speech[start:end]), [0]
        inside = changes[slice(*np.searchsorted(changes, [start, end]))]
        for cut in np.searchsorted(frames, inside):
            if cuts[-1] + settings.shortest <= cut <= len(frames) - settings.shortest:
                cuts.append(cut)
        subsegments += split_frames(frames, np.array(cuts[1:], int), settings.longest)
    return np.array(subsegments, np.int64).reshape(-1, 2)
