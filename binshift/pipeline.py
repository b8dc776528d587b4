"""Who spoke when: VAD → subsegments → embeddings → clustering → resegmentation → turns."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from binshift.core.arrays import FRAME_RATE, Floats, Ints, Spans, frames_in, lengths
from binshift.diarization.postprocessing import (
    absorb_slivers,
    bridge_pauses,
    second_speakers,
    to_turns,
)
from binshift.diarization.resegmentation import NOBODY, resegment
from binshift.diarization.segmentation import Segmentation
from binshift.diarization.speaker_clustering import (
    Clustering,
    SpeakerCount,
    speaker_scores,
)
from binshift.diarization.subsegments import Subsegments, describe_subsegments
from binshift.errors import BinshiftError
from binshift.model import Model
from binshift.recording import Recording
from binshift.turns import Turns

__all__ = ["SpeakerCount", "diarize_recording"]

_SHORTEST_SPEAKER = 20  # frames


@dataclass(frozen=True)
class Analysis:
    """The slow half of diarization. Tuning does it once, and the rest many times."""

    recording: Recording
    segmentation: Segmentation
    narrow: bool
    subsegments: Subsegments
    raw: Floats  # the pieces' embeddings before the backend


def diarize_recording(
    recording: Recording, model: Model, count: SpeakerCount = SpeakerCount()
) -> Turns:
    analysis = analyse(recording, model, count)
    return find_turns(analysis, model, label_subsegments(analysis, model, count), count)


def analyse(recording: Recording, model: Model, count: SpeakerCount = SpeakerCount()) -> Analysis:
    segmentation = model.segmenter.segment(recording)
    if count.minimum > max(1, len(segmentation.subsegments)):
        segmentation = replace(
            segmentation, subsegments=_equal_subsegments(segmentation, count.minimum)
        )
    speech, spans = segmentation.speech, segmentation.subsegments
    narrow = model.is_narrow(recording.mfcc, speech)
    speaker_model = model.speaker_model(narrow)
    raw: Floats = np.empty((0, len(speaker_model.backend.mean)))
    if len(spans):
        raw = speaker_model.embedder.embed(recording, spans, speech & ~segmentation.overlap)
    vectors, heard = speaker_model.backend.normalise(raw), model.diarization(narrow).heard_seconds
    subsegments = describe_subsegments(segmentation, vectors, heard)
    return Analysis(recording, segmentation, narrow, subsegments, raw)


def label_subsegments(
    analysis: Analysis, model: Model, count: SpeakerCount = SpeakerCount()
) -> Ints:
    """A speaker for each subsegment, numbered from 0."""
    if not len(analysis.raw):
        return np.zeros(0, np.int64)
    return model.clusterer(analysis.narrow)(analysis.subsegments, count)


def find_turns(
    analysis: Analysis,
    model: Model,
    labels: Ints,
    count: SpeakerCount = SpeakerCount(),
    names: Mapping[int, str] | None = None,
) -> Turns:
    """Labels without an entry in `names` become speaker1, speaker2... in order of appearance."""
    if not len(labels):
        return Turns()
    segmentation, settings = analysis.segmentation, model.diarization(analysis.narrow)
    clustering = Clustering(labels, speaker_scores(analysis.subsegments, labels, settings))
    speaker_model = model.speaker_model(analysis.narrow)
    frames = resegment(
        analysis.recording.mfcc,
        segmentation,
        clustering,
        speaker_model.front,
        speaker_model.ubm,
        settings.resegment,
    )
    frames = _keep_count(absorb_slivers(frames), segmentation, labels, count)
    frames = bridge_pauses(frames, settings.bridge)
    second = second_speakers(frames, segmentation.overlap, settings.overlap_reach)
    return to_turns(frames, second, names=names or {})


def _equal_subsegments(segmentation: Segmentation, wanted: int) -> Spans:
    """Equal shares of the speech, one for each speaker that was asked for."""
    spoken = np.flatnonzero(segmentation.speech)
    if len(spoken) < wanted * _SHORTEST_SPEAKER:
        seconds = len(spoken) / FRAME_RATE
        raise BinshiftError(f"has {seconds:.1f} s of speech, too little for {wanted} speakers")
    return np.array([(part[0], part[-1] + 1) for part in np.array_split(spoken, wanted)])


def _keep_count(
    frames: Ints, segmentation: Segmentation, labels: Ints, count: SpeakerCount
) -> Ints:
    """Give speakers their pieces back while resegmentation has left too few of them."""
    while len(present := np.setdiff1d(frames, NOBODY)) < count.minimum:
        lost = ~np.isin(labels, present)
        speaker = np.bincount(labels[lost], lengths(segmentation.subsegments[lost])).argmax()
        own = frames_in(segmentation.subsegments[labels == speaker])
        frames[own[segmentation.speech[own]]] = speaker
    return frames
