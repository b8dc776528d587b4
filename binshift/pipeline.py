"""Who spoke when: speech → pieces → vectors → speakers → frames → turns."""

from dataclasses import dataclass, replace

import numpy as np

from binshift.arrays import FRAME_RATE, Floats, Ints, Mask, Spans, frames_in, lengths
from binshift.clustering.conversation import SpeakerCount, group_pieces
from binshift.clustering.space import Pieces
from binshift.errors import BinshiftError
from binshift.model import DiarizationSettings, Model, Voices
from binshift.recording import Recording
from binshift.refinement.resegment import NOBODY, resegment
from binshift.refinement.turns import absorb_slivers, bridge_pauses, second_speakers, to_turns
from binshift.segmentation import Segmentation
from binshift.turns import Turns

__all__ = ["SpeakerCount", "diarize_recording"]

_SHORTEST_SPEAKER = 20  # frames
_PARTING_PAUSE = 30  # frames; after this long the next speaker is anyone's guess
_OVERLAP_WORTH = 0.1  # of a frame of one voice, in a piece's length
_START = np.arange(-4, 4)  # the frames in which a change counts for a piece
_CLARITY = (-2, 6)  # log-odds of speech


@dataclass(frozen=True)
class Analysis:
    """The slow half of diarization. Tuning does it once, and the rest many times."""

    recording: Recording
    segmentation: Segmentation
    narrow: bool
    pieces: Pieces
    raw: Floats  # the pieces' embeddings before the backend


def diarize_recording(
    recording: Recording, model: Model, count: SpeakerCount = SpeakerCount()
) -> Turns:
    analysis = analyse(recording, model, count)
    voices = model.voices(analysis.narrow)
    return find_turns(analysis, voices, voices.settings, count)


def analyse(recording: Recording, model: Model, count: SpeakerCount = SpeakerCount()) -> Analysis:
    segmentation = model.segmenter.segment(recording)
    if count.minimum > max(1, len(segmentation.pieces)):
        segmentation = replace(segmentation, pieces=_more_pieces(segmentation, count.minimum))
    speech, spans = segmentation.speech, segmentation.pieces
    narrow = model.is_narrow(recording.mfcc, speech)
    voices = model.voices(narrow)
    raw: Floats = np.empty((0, len(voices.backend.mean)))
    if len(spans):
        raw = voices.embedder.embed(recording, spans, speech & ~segmentation.overlap)
    pieces = _describe(segmentation, voices.backend.normalise(raw), voices.settings.heard_seconds)
    return Analysis(recording, segmentation, narrow, pieces, raw)


def find_turns(
    analysis: Analysis, voices: Voices, settings: DiarizationSettings, count: SpeakerCount
) -> Turns:
    segmentation = analysis.segmentation
    if not len(segmentation.pieces):
        return Turns()
    grouping = group_pieces(analysis.pieces, settings.grouping, count, voices.backend.plda.between)
    mfcc = analysis.recording.mfcc
    frames = resegment(mfcc, segmentation, grouping, voices.front, voices.ubm, settings.resegment)
    frames = _keep_count(absorb_slivers(frames), segmentation, grouping.labels, count)
    frames = bridge_pauses(frames, settings.bridge)
    return to_turns(frames, second_speakers(frames, segmentation.overlap, settings.overlap_reach))


def _describe(segmentation: Segmentation, vectors: Floats, heard_seconds: float) -> Pieces:
    speech, spans, odds = segmentation.speech, segmentation.pieces, segmentation.odds

    def total(values: Floats | Mask) -> Floats:
        return np.diff(np.append(0.0, np.cumsum(values * speech, dtype=float))[spans])[:, 0]

    spoken, changing, clarity = total(speech).clip(1), None, None
    if odds:
        changing = odds.changing.take(spans[:, :1] + _START, mode="clip").max(axis=1)
        clarity = total(odds.speaking.clip(*_CLARITY)) / spoken
        spoken -= (1 - _OVERLAP_WORTH) * total(segmentation.overlap)
    pauses = spans[:, 0] - np.append(0, spans[:, 1])[:-1]
    joined = np.interp(pauses, [0, _PARTING_PAUSE], [1, 0])
    seconds = np.minimum(spoken / FRAME_RATE, heard_seconds)
    return Pieces(vectors, seconds, joined, changing, clarity)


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
