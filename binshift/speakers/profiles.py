"""What is kept of each speaker of a recording: an embedding, and the place of a clean sample."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from binshift.core.arrays import Floats, Ints, Mask, Spans, close_gaps, lengths, runs, unit
from binshift.embedding.speaker_model import SpeakerModels
from binshift.recording import Recording
from binshift.speakers.embeddings import BandEmbeddings, concatenate, embed_spans
from binshift.turns import Turns

SUBSEGMENTS = 20  # a speaker; more adds little, since they all share one session
SAMPLE_SECONDS = 20.0
_TYPICAL_SHARE = 0.6  # of a cluster, which may hold some of another person's speech
_LONGEST = 300  # frames in a subsegment: about what the backend was trained on
_PAUSE = 30  # frames; a pause this short stays in a subsegment


@dataclass(frozen=True, eq=False)
class SpeakerEmbeddings:
    speakers: list[str]
    embeddings: BandEmbeddings  # a row for each
    samples: list[Spans]  # for each, the subsegments that are most typical of them

    def to_json(self) -> dict[str, Any]:
        return {
            "speakers": self.speakers,
            "embeddings": [column.tolist() for column in self.embeddings],
            "samples": [spans.tolist() for spans in self.samples],
        }

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> SpeakerEmbeddings:
        types = np.float32, np.float32, bool, float
        columns = BandEmbeddings._make(map(np.array, stored["embeddings"], types, strict=True))
        return cls(stored["speakers"], columns, [np.array(spans) for spans in stored["samples"]])


def embed_speakers(
    recording: Recording, turns: Turns, speech: Mask, models: SpeakerModels
) -> SpeakerEmbeddings:
    spans = speaker_subsegments(turns, speech)
    rows = [embed_spans(recording, own, speech, models) for own in spans.values()]
    samples = [own[most_typical(row)] for own, row in zip(spans.values(), rows, strict=True)]
    return SpeakerEmbeddings(list(spans), concatenate([row.mean() for row in rows]), samples)


def speaker_subsegments(turns: Turns, speech: Mask) -> dict[str, Spans]:
    """The speech in each one's turns, outside overlaps if there is any.

    A speaker whose turns all lie outside the recording is left out.
    """
    alone, spoken, spans = turns.speaking(len(speech)) == 1, phrases(speech), {}
    for speaker in turns.speakers:
        own = turns.speaking(len(speech), speaker) > 0
        for mask in own & alone & spoken, own & spoken, own:
            if mask.any():
                spans[speaker] = cut_subsegments(mask)
                break
    return spans


def embed_voice(recording: Recording, speech: Mask, models: SpeakerModels) -> BandEmbeddings:
    """One row for a recording of one speaker, or none if it has no speech."""
    if not speech.any():
        return concatenate([])
    spans = cut_subsegments(phrases(speech))
    return embed_spans(recording, spans, speech, models).mean()


def phrases(speech: Mask) -> Mask:
    return close_gaps(speech, _PAUSE)


def cut_subsegments(mask: Mask) -> Spans:
    """The longest parts of the mask's runs, each run cut into equal ones."""
    edges = [np.linspace(a, b, 2 + (b - a - 1) // _LONGEST, dtype=int) for a, b in runs(mask)]
    spans = np.concatenate([np.column_stack([cuts[:-1], cuts[1:]]) for cuts in edges])
    return spans[longest(lengths(spans))]


def longest(sizes: Floats | Ints, count: int = SUBSEGMENTS) -> Ints:
    """The places of the `count` largest, in order; among equals, from all through."""
    shuffled = np.random.default_rng(0).permutation(len(sizes))
    return np.sort(shuffled[np.argsort(-sizes[shuffled], kind="stable")[:count]])


def most_typical(items: BandEmbeddings) -> Ints:
    """The rows of one speaker that are nearest their mean, in order, to fill a sample."""
    vectors = unit(items.narrow if items.is_narrow.any() else items.wide)
    order = np.argsort(-(vectors @ (items.seconds @ vectors)), kind="stable")
    before = np.cumsum(items.seconds[order]) - items.seconds[order]
    wanted = np.clip(_TYPICAL_SHARE * items.seconds.sum(), SAMPLE_SECONDS / 2, SAMPLE_SECONDS)
    return np.sort(order[before < wanted])
