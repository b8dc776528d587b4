"""Who spoke when: VAD → subsegments → embeddings → clustering → resegmentation → turns."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from binshift.core.arrays import (
    FRAME_RATE,
    Floats,
    Ints,
    Mask,
    Spans,
    frames_in,
    lengths,
)
from binshift.diarization.postprocessing import (
    absorb_slivers,
    bridge_pauses,
    second_speakers,
    to_turns,
)
from binshift.diarization.recording_plda import RecordingPlda
from binshift.diarization.resegmentation import NOBODY, resegment
from binshift.diarization.segmentation import Segmentation
from binshift.diarization.speaker_clustering import SpeakerCount
from binshift.diarization.subsegments import Subsegments, describe_subsegments
from binshift.errors import BinshiftError
from binshift.model import Model
from binshift.recording import Recording
from binshift.turns import Turns

__all__ = ["SpeakerCount", "diarize_recording"]

_SHORTEST_SPEAKER = 20  # frames
_FEW_CALLERS = 0.2  # a smaller share of the subsegments has hardly moved the channel's estimate


@dataclass(frozen=True)
class _Clustered:
    """The default clusterer's labels without a given count, kept so that it runs only once."""

    model: Model
    subsegments: Subsegments
    labels: Ints

    def answers(self, model: Model, subsegments: Subsegments, count: SpeakerCount) -> bool:
        return (
            (model.clustering, count) == ("default", SpeakerCount())
            and model.settings is self.model.settings
            and model.count_model is self.model.count_model
            and subsegments is self.subsegments
        )


@dataclass(frozen=True)
class Analysis:
    """The slow half of diarization. Tuning does it once, and the rest many times."""

    recording: Recording
    segmentation: Segmentation
    narrow: bool
    subsegments: Subsegments
    clustered: _Clustered | None = None


def diarize_recording(
    recording: Recording, model: Model, count: SpeakerCount = SpeakerCount()
) -> Turns:
    return turns_of(analyse(recording, model, count), model, count)


def turns_of(analysis: Analysis, model: Model, count: SpeakerCount = SpeakerCount()) -> Turns:
    return find_turns(analysis, model, label_subsegments(analysis, model, count), count)


def analyse(recording: Recording, model: Model, count: SpeakerCount = SpeakerCount()) -> Analysis:
    segmentation = model.segmenter.segment(recording)
    if count.minimum > max(1, len(segmentation.subsegments)):
        segmentation = replace(
            segmentation, subsegments=_equal_subsegments(segmentation, count.minimum)
        )
    narrow = model.is_narrow(recording.mfcc, segmentation.speech)
    bands = np.full(len(segmentation.subsegments), narrow)
    vectors = embed_by_band(recording, segmentation, bands, model)
    subsegments = describe_subsegments(recording.mfcc, segmentation, vectors, bands)
    if narrow or len(bands) < 2:
        return Analysis(recording, segmentation, narrow, subsegments)
    labels = model.with_clustering("default").clusterer(subsegments, SpeakerCount())
    if not (bands := narrow_speakers(recording, segmentation, labels, model)).any():
        clustered = _Clustered(model, subsegments, labels)
        return Analysis(recording, segmentation, narrow, subsegments, clustered)
    kept = vectors if bands.mean() < _FEW_CALLERS else None
    vectors = embed_by_band(recording, segmentation, bands, model, kept)
    subsegments = subsegments._replace(vectors=vectors, narrow=bands)
    return Analysis(recording, segmentation, narrow, subsegments)


def embed_by_band(
    recording: Recording,
    segmentation: Segmentation,
    narrow: Mask,
    model: Model,
    wide: Floats | None = None,
) -> Floats:
    """A vector for each subsegment. Each band that is in use has dimensions of its own.

    `wide` holds every subsegment's vector in that band, if those are at hand.
    """
    spans, speech = segmentation.subsegments, segmentation.speech & ~segmentation.overlap
    blocks = [np.zeros((len(spans), 0), np.float32)]
    for band in np.unique(narrow).tolist():
        if band or wide is None:
            embedder = model.speaker_model(band).subsegment_embedder
            found = embedder.embed(recording, spans[narrow == band], speech)
        else:
            found = wide[~narrow]
        blocks.append(np.zeros((len(spans), found.shape[1]), np.float32))
        blocks[-1][narrow == band] = found
    return np.hstack(blocks)


def label_subsegments(
    analysis: Analysis, model: Model, count: SpeakerCount = SpeakerCount()
) -> Ints:
    """A speaker for each subsegment, numbered from 0."""
    if not len(analysis.subsegments.seconds):
        return np.zeros(0, np.int64)
    if analysis.clustered and analysis.clustered.answers(model, analysis.subsegments, count):
        return analysis.clustered.labels.copy()
    return model.clusterer(analysis.subsegments, count)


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
    segmentation, settings = analysis.segmentation, model.settings.diarization
    scores = RecordingPlda(analysis.subsegments, settings.plda, labels).log_likelihoods(labels)
    speaker_model = model.speaker_model(analysis.narrow)
    frames = resegment(
        analysis.recording.mfcc,
        segmentation,
        labels,
        scores,
        speaker_model.front,
        speaker_model.ubm,
        settings.resegment,
    )
    frames = _keep_count(absorb_slivers(frames), segmentation, labels, count)
    frames = bridge_pauses(frames, settings.bridge)
    second = second_speakers(frames, segmentation.overlap, settings.overlap_reach)
    return to_turns(frames, second, names=names or {})


def narrow_speakers(
    recording: Recording, segmentation: Segmentation, labels: Ints, model: Model
) -> Mask:
    """The subsegments of those who are on a telephone line in a wide-band recording.

    A subsegment may hold only vowels, so the band is measured on all that a speaker says.
    """
    spans, speech = segmentation.subsegments, segmentation.speech
    frames = (frames_in(spans[labels == speaker]) for speaker in range(labels.max() + 1))
    return np.array([model.is_narrow(recording.mfcc, own[speech[own]]) for own in frames])[labels]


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
    """Give speakers their subsegments back while resegmentation has left too few of them."""
    while len(present := np.setdiff1d(frames, NOBODY)) < count.minimum:
        lost = ~np.isin(labels, present)
        speaker = np.bincount(labels[lost], lengths(segmentation.subsegments[lost])).argmax()
        own = frames_in(segmentation.subsegments[labels == speaker])
        frames[own[segmentation.speech[own]]] = speaker
    return frames
