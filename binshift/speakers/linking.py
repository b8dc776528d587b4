"""One label for a person in all the recordings of a collection."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from binshift.core.arrays import FRAME_RATE, Floats, Ints, Mask, Spans, lengths, runs, span_mask
from binshift.model import Model
from binshift.recording import Recording
from binshift.speakers.embeddings import BandEmbeddings, common_space, embed_both_bands
from binshift.speakers.groups import merge_groups
from binshift.speakers.pool import weigh_clips
from binshift.turns import Turns

PIECE_FRAMES = 300  # about what PLDA was trained on
PIECES = 20  # a speaker; more adds little, since they all share one sitting
DRIFT = 0.1  # far more than within a pool: each recording has another room or line
THRESHOLD = 5.0  # a log-likelihood ratio, cautious since a wrong link costs more than a missed one


@dataclass(frozen=True, eq=False)
class SpeakerEmbeddings:
    """Embeddings of a few pieces of each speaker of one recording."""

    speakers: list[str]
    owners: Ints  # of each piece, as an index into `speakers`
    seconds: Floats
    prints: BandEmbeddings | None  # None if nobody speaks


def speaker_embeddings(recording: Recording, turns: Turns, model: Model) -> SpeakerEmbeddings:
    size = len(recording.mfcc)
    if not turns or not size:
        return SpeakerEmbeddings(turns.speakers, np.zeros(0, int), np.zeros(0), None)
    talking = [span_mask(_spans(turns, speaker, size), size) for speaker in turns.speakers]
    voices = sum(mask.astype(np.int16) for mask in talking)
    subsegments = [
        _pieces(alone if (alone := mask & (voices == 1)).any() else mask) for mask in talking
    ]
    spans = np.concatenate(subsegments)
    owners = np.repeat(np.arange(len(subsegments)), [len(own) for own in subsegments])
    prints = embed_both_bands(recording, spans, np.asarray(voices) > 0, model)
    return SpeakerEmbeddings(turns.speakers, owners, lengths(spans) / FRAME_RATE, prints)


def link_speakers(recordings: Sequence[SpeakerEmbeddings], model: Model) -> list[dict[str, str]]:
    """For each recording, its speakers' new labels. No two of one recording get the same."""
    counts = [len(one.speakers) for one in recordings]
    prints = [one.prints for one in recordings if one.prints]
    people = np.arange(sum(counts))
    if len(prints) > 1:
        vectors, psi, _ = common_space(prints, model)
        firsts = np.cumsum([0, *counts[:-1]])
        owners = np.concatenate([r.owners + n for r, n in zip(recordings, firsts, strict=True)])
        seconds = np.concatenate([one.seconds for one in recordings])
        sources = np.repeat(np.arange(len(counts)), counts)
        clips = weigh_clips(vectors, psi, seconds)
        people[owners] = merge_groups(clips, owners, DRIFT, THRESHOLD, sources)
    names = iter(f"speaker{number + 1}" for number in people)
    return [{speaker: next(names) for speaker in one.speakers} for one in recordings]


def _spans(turns: Turns, speaker: str, size: int) -> Spans:
    """A speaker's turns in frames, at least one frame each."""
    times = np.array([turn[:2] for turn in turns if turn.speaker == speaker])
    starts, ends = (times * FRAME_RATE).round().astype(int).T
    starts = starts.clip(0, size - 1)
    return np.column_stack([starts, np.maximum(ends, starts + 1)])


def _pieces(mask: Mask) -> Spans:
    """Long pieces first, and among those, from all through the recording."""
    cuts = [
        (at, min(at + PIECE_FRAMES, end))
        for start, end in runs(mask)
        for at in range(start, end, PIECE_FRAMES)
    ]
    spans = np.random.default_rng(0).permutation(np.array(cuts))
    return spans[np.sort(np.argsort(-lengths(spans), kind="stable")[:PIECES])]
