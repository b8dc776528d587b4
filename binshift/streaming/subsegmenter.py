"""Cuts live features into subsegments and embeds them, with the off-line system's parts."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from binshift.change.speech import SHORTEST_SEGMENT, Speech
from binshift.core.arrays import FRAME_RATE, Floats, Mask, Spans
from binshift.diarization.segmentation import BinsegSegmenter, Odds, Segmentation, cut_subsegments
from binshift.diarization.subsegments import describe_subsegments
from binshift.embedding.equalisation import EqualisedEmbedder
from binshift.features.bandwidth import is_narrow
from binshift.model import Model
from binshift.neural.network import sigmoid
from binshift.recording import Recording
from binshift.streaming.pace import Pace

_LOOK_BACK, _LOOK_AHEAD = 160, 20  # frames of context for the detectors
_SPEECH_KEPT = 30 * FRAME_RATE
_NEUTRAL_FRAMES = 20 * FRAME_RATE  # the prior on the channel, which one voice would not show
_LEAST_RECENT = 8  # subsegments, so that the change classifier's left side outlasts a silence


@dataclass(eq=False)
class Subsegment:
    number: int  # in the stream
    start: int
    end: int
    vectors: dict[bool, Floats]  # for clustering, by `narrow`
    raw: dict[bool, Floats]  # before the backend: for the change classifier and for known people
    seconds: float
    traits: list[Any]  # its other columns in `Subsegments`
    narrow: bool  # whether it sounds like a telephone
    closed: bool
    odds: float | None = None  # of a change at its start, once the classifier has been asked
    speaker: int = -1
    votes: dict[int, float] = field(default_factory=dict)  # for speakers, from each clustering


class Subsegmenter:
    """The last subsegment stays open, and is cut and embedded anew, until something follows it."""

    def __init__(self, model: Model, pace: Pace, raw_in_both: bool = False) -> None:
        self._model, self._hold = model, pace.hold
        assert isinstance(model.segmenter, BinsegSegmenter)  # the accurate model doesn't stream
        self._segmenter = model.segmenter
        self._raw_in_both = raw_in_both  # known people are compared in either band
        self._total, self._spoken = np.zeros(model.settings.mfcc.num_ceps), 0  # of all the speech
        self._shortest_open = min(pace.wait - _LOOK_AHEAD, SHORTEST_SEGMENT)
        self._mfcc = np.empty((0, model.settings.mfcc.num_ceps), np.float32)
        self._detected = np.empty((0, 4), np.float32)  # speech, overlap and `Odds`; never revised
        self._first = 0  # the number of the first frame in those two
        self._closed = self._count = 0  # the end of the last closed subsegment; their number
        self.speech = Speech(np.empty(0, int), self._mfcc, np.empty(0, np.float32))  # the latest
        self.speaking = False
        self._recent: list[Subsegment] = []

    def push(self, mfcc: Floats, narrow: bool, last: bool) -> list[Subsegment]:
        """The recent subsegments. Closed ones have vectors in both bands, the open one in this."""
        self._detect(mfcc, last)
        now, kept = self._first + len(self._mfcc), [one for one in self._recent if one.closed]
        old = sum(now - one.end > self._hold for one in kept[:-_LEAST_RECENT])
        self._recent = kept[old:] + self._cut(narrow, last)
        return self._recent

    def _cut(self, narrow: bool, last: bool) -> list[Subsegment]:
        probable, overlap, *odds = self._detected.T
        speech, settings = probable > 0, self._model.settings.subsegments
        speech[: max(self._closed - self._first, 0)] = False
        spans = cut_subsegments(Recording(self._mfcc), speech, settings)
        self.speaking = bool(
            not last and len(spans) and spans[-1, 1] + settings.pause >= len(speech)
        )
        num_closed, needed = len(spans) - self.speaking, len(speech) - _LOOK_BACK
        if self.speaking:
            needed = min(needed, int(spans[-1, 0]) - _LOOK_AHEAD)
            spans = spans[: num_closed + (len(speech) - spans[-1, 0] >= self._shortest_open)]
        segmentation = Segmentation(speech, spans, overlap > 0, Odds(*odds))
        found = self._describe(segmentation, num_closed, narrow) if len(spans) else []
        if num_closed:
            self._closed, self._count = found[num_closed - 1].end, self._count + num_closed
        if needed > 0:
            self._mfcc, self._detected = self._mfcc[needed:], self._detected[needed:]
            self._first += needed
        return found

    def _detect(self, mfcc: Floats, last: bool) -> None:
        self._mfcc, done = np.concatenate([self._mfcc, mfcc]), len(self._detected)
        start = max(done - _LOOK_BACK, 0)
        marked, overlap, odds = self._segmenter.mark(Recording(self._mfcc[start:]))
        new = slice(done - start, None if last else -_LOOK_AHEAD)
        rows = np.column_stack([marked, overlap, *odds])[new]
        self._detected = np.concatenate([self._detected, rows], dtype=np.float32)
        if len(spoken := np.flatnonzero(marked[new])):
            frames, probabilities = done + spoken, sigmoid(odds.speaking[new][spoken])
            speech = Speech(self._first + frames, self._mfcc[frames], probabilities)
            self._total += speech.mfcc.sum(axis=0, dtype=float)
            self._spoken += len(speech)
            self.speech = (self.speech + speech)[-_SPEECH_KEPT:]

    def _describe(self, found: Segmentation, num_closed: int, narrow: bool) -> list[Subsegment]:
        spans, clean = found.subsegments, found.speech & ~found.overlap
        recording, vectors, raw = Recording(self._mfcc), {}, {}
        for band, own in ((narrow, spans), (not narrow, spans[:num_closed])):
            if len(own):
                vectors[band] = self._vectors(own, clean, band)
            if band == narrow or self._raw_in_both:
                raw[band] = self._model.speaker_model(band).embedder.embed(recording, own, clean)
        # `joined` depends on where the subsegment before ended, so a span stands in for that one.
        before = [max(self._closed - self._first, 0)] * 2
        with_before = replace(found, subsegments=np.vstack([before, spans]))
        bands = np.full(len(spans) + 1, narrow)
        _, seconds, *traits = describe_subsegments(self._mfcc, with_before, np.empty(0), bands)
        return [
            Subsegment(
                self._count + n,
                self._first + start,
                self._first + end,
                _row(vectors, n),
                _row(raw, n),
                float(seconds[n + 1]),
                [column[n + 1].copy() for column in traits],
                is_narrow(self._mfcc[start:end], self._model.settings.mfcc),
                closed=n < num_closed,
            )
            for n, (start, end) in enumerate(spans.tolist())
        ]

    def _vectors(self, spans: Spans, clean: Mask, narrow: bool) -> Floats:
        """The channel is equalised by a MAP estimate of the mean of the speech so far."""
        embedder = self._model.speaker_model(narrow).subsegment_embedder
        assert isinstance(embedder, EqualisedEmbedder)  # the accurate model doesn't stream
        total = self._total + _NEUTRAL_FRAMES * embedder.neutral
        mean = total / (self._spoken + _NEUTRAL_FRAMES)
        return embedder.embed(Recording(self._mfcc), spans, clean, mean)


def _row(bands: dict[bool, Floats], n: int) -> dict[bool, Floats]:
    return {band: rows[n].copy() for band, rows in bands.items() if n < len(rows)}
