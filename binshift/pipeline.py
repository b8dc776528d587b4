"""Who spoke when: speech → pieces → vectors → speakers → frames → turns."""

from dataclasses import dataclass, replace

import numpy as np

from binshift.arrays import FRAME_RATE, Floats, Ints, Spans, frames_in, lengths
from binshift.clustering.conversation import SpeakerCount, group_pieces, piece_scores
from binshift.errors import BinshiftError
from binshift.model import DiarizationSettings, Model, Voices
from binshift.recording import Recording
from binshift.refinement.resegment import NOBODY, resegment
from binshift.refinement.turns import bridge_pauses, second_speakers, to_turns
from binshift.segmentation import Segmentation
from binshift.turns import Turns

__all__ = ["SpeakerCount", "diarize_recording"]

_SHORTEST_SPEAKER = 20  # frames


@dataclass(frozen=True)
class Analysis:
    """The slow half of diarization. Tuning does it once, and the rest many times."""

    recording: Recording
    segmentation: Segmentation
    narrow: bool
    vectors: Floats
    seconds: Floats  # of speech behind each vector


def diarize_recording(
    recording: Recording, model: Model, count: SpeakerCount = SpeakerCount()
) -> Turns:
    analysis = analyse(recording, model, count)
    voices = model.voices(analysis.narrow)
    return find_turns(analysis, voices, voices.settings, count)


def analyse(recording: Recording, model: Model, count: SpeakerCount = SpeakerCount()) -> Analysis:
    segmentation = model.segmenter.segment(recording)
    speech = segmentation.speech
    if count.minimum > max(1, len(segmentation.pieces)):
        segmentation = replace(segmentation, pieces=_more_pieces(segmentation, count.minimum))
    pieces, narrow = segmentation.pieces, model.is_narrow(recording.mfcc, speech)
    if not len(pieces):
        return Analysis(recording, segmentation, narrow, np.empty((0, 0)), np.empty(0))
    voices = model.voices(narrow)
    raw = voices.embedder.embed(recording, pieces, speech & ~segmentation.overlap)
    spoken = np.diff(np.append(0, np.cumsum(speech))[pieces])[:, 0].clip(1)
    seconds = np.minimum(spoken / FRAME_RATE, voices.settings.heard_seconds)
    return Analysis(recording, segmentation, narrow, voices.backend.transform(raw), seconds)


def find_turns(
    analysis: Analysis, voices: Voices, settings: DiarizationSettings, count: SpeakerCount
) -> Turns:
    if not len(analysis.vectors):
        return Turns()
    segmentation = analysis.segmentation
    pieces = (analysis.vectors, analysis.seconds, voices.backend.plda.psi, settings.grouping)
    labels = group_pieces(*pieces, count)
    frames = resegment(
        analysis.recording.mfcc, segmentation, labels, piece_scores(*pieces, labels),
        voices.front, voices.ubm, settings.resegment,
    )  # fmt: skip
    frames = bridge_pauses(_keep_count(frames, segmentation, labels, count), settings.bridge)
    return to_turns(frames, second_speakers(frames, segmentation.overlap))


def _more_pieces(segmentation: Segmentation, wanted: int) -> Spans:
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
        speaker = np.bincount(labels[lost], lengths(segmentation.pieces[lost])).argmax()
        own = frames_in(segmentation.pieces[labels == speaker])
        frames[own[segmentation.speech[own]]] = speaker
    return frames
