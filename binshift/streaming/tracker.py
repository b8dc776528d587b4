"""Cuts live features into turns: at each tick, BinSeg proposes a change and the judge rules.

Decisions fall on a fixed grid of frames and see fixed stretches of the past. So chunk sizes can't
alter them, and neither memory nor work grows with the stream.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from binshift.change.boundary_features import BoundaryFeatures
from binshift.change.online import Decision
from binshift.change.scan import best_split
from binshift.change.speech import CEPSTRA, SHORTEST_PIECE, Speech, find_speech
from binshift.clustering.scores import PldaScore
from binshift.core.arrays import FRAME_RATE, Floats, Ints
from binshift.features.bandwidth import is_narrow
from binshift.recording import Recording

if TYPE_CHECKING:
    from binshift.embedding.speaker_model import SpeakerModel
    from binshift.model import Model

_TICK = 200  # frames; work falls with it, and half of it adds to the delay
_LOOK_BACK, _LOOK_AHEAD = 2 * FRAME_RATE, 20  # the speech detector's context
_MEMORY = 30 * FRAME_RATE  # of speech
_COMPARED = 6 * FRAME_RATE  # the most speech that is searched for a change
_LATEST = 4 * FRAME_RATE  # older speech has been ruled on
_EARLIEST = 80  # the speech after a change that it takes to announce it
_PAUSE = FRAME_RATE  # of silence at a tick, which ends a turn


class Spoken(NamedTuple):
    """A finished turn, in frames, that has no label yet."""

    start: int
    end: int
    decided: int
    length: int  # of the speech that its voice is from
    left: Floats  # the PLDA score of two turns is the one's left @ the other's right
    right: Floats


class TurnTracker:
    def __init__(self, model: Model, judge: Callable[[Floats], Floats], threshold: float) -> None:
        self._model, self._judge, self._threshold = model, judge, threshold
        self._mfcc = np.empty((0, model.settings.mfcc.num_ceps), np.float32)
        self._first = 0  # the number of _mfcc's first frame
        self._now = self._sorted = 0  # the last tick; the frames sorted into speech and silence
        self._speech = Speech(np.empty(0, int), self._mfcc, np.empty(0, np.float32))
        self._speaker_from = 0  # the last change
        self._turn_from: int | None = None  # the first frame of speech that is in no turn yet
        self._speaker_model: SpeakerModel | None = (
            None  # fixed by the first turn, so that all can be compared
        )

    def push(self, mfcc: Floats) -> list[Decision | Spoken]:
        self._mfcc = np.concatenate([self._mfcc, mfcc])
        events = []
        while self._first + len(self._mfcc) >= self._now + _TICK:
            self._now += _TICK
            events += self._tick(self._now - _LOOK_AHEAD, last=False)
        return events

    def finish(self) -> list[Decision | Spoken]:
        self._now = self._first + len(self._mfcc)
        return self._tick(self._now, last=True) if self._now else []

    def _tick(self, until: int, last: bool) -> list[Decision | Spoken]:
        self._listen(until)
        if self._turn_from is None:
            return []
        ended = last or until - self._speech.frames[-1] > _PAUSE
        events: list[Decision | Spoken] = []
        if position := self._find_change(self._turn_from, SHORTEST_PIECE if ended else _EARLIEST):
            self._speaker_from = int(self._speech.change_frames(np.array(position)))
            events += [*self._end_turn(position), Decision(self._speaker_from, self._now)]
        return events + self._end_turn(len(self._speech)) if ended else events

    def _listen(self, until: int) -> None:
        speech = find_speech(
            self._mfcc[: self._now - self._first], self._model.detector, self._first
        )
        new = speech[slice(*speech.frames.searchsorted([self._sorted, until]))]
        if len(new):
            self._speech = self._speech[len(new) - _MEMORY :] + new
            if self._turn_from is None:
                self._turn_from = int(new.frames[0])
        forgotten = max(until - _LOOK_BACK - self._first, 0)
        self._mfcc, self._first = self._mfcc[forgotten:], self._first + forgotten
        self._sorted = until

    def _find_change(self, turn_from: int, shortest: int) -> int | None:
        speech, end = self._speech, len(self._speech)
        start, turn = speech.frames.searchsorted([self._speaker_from, turn_from]).tolist()
        start = max(start, end - _COMPARED)
        if end - start < 2 * SHORTEST_PIECE:
            return None
        positions = start + _propose(speech[start:])
        positions = positions[
            (positions >= max(turn, end - _LATEST)) & (positions <= end - shortest)
        ]
        if not len(positions):
            return None
        odds = self._weigh(BoundaryFeatures(speech, self._choose_speaker_model()), start, positions)
        return int(positions[odds.argmax()]) if odds.max() > self._threshold else None

    def _weigh(self, cues: BoundaryFeatures, start: int, positions: Ints) -> Floats:
        return self._judge(cues.live(start, positions))

    def _end_turn(self, end: int) -> list[Spoken]:
        """Give out the speech before this position."""
        frames, turn_from = self._speech.frames, self._turn_from
        self._turn_from = int(frames[end]) if end < len(frames) else None
        if turn_from is None or (start := int(frames.searchsorted(turn_from))) == end:
            return []
        speaker_model = self._speaker_model = self._choose_speaker_model()
        raw = speaker_model.embedder.embed(Recording(self._speech.mfcc), np.array([[start, end]]))
        voice, score = (
            speaker_model.backend.transform(raw),
            PldaScore(speaker_model.backend.plda.psi),
        )
        factors = score.left(voice)[0], score.right(voice)[0]
        return [Spoken(turn_from, int(frames[end - 1]) + 1, self._now, end - start, *factors)]

    def _choose_speaker_model(self) -> SpeakerModel:
        model = self._model
        return self._speaker_model or model.speaker_model(
            is_narrow(self._speech.mfcc, model.settings.mfcc)
        )


def _propose(speech: Speech) -> Ints:
    """BinSeg's best split, drawn to a pause beside it; and the longest recent pause."""
    split = best_split(speech.mfcc[:, :CEPSTRA], SHORTEST_PIECE).position
    recent = np.arange(max(len(speech) - _LATEST, SHORTEST_PIECE), len(speech) - SHORTEST_PIECE + 1)
    pauses = speech.pauses(recent)
    beside = pauses * (abs(recent - split) <= SHORTEST_PIECE // 2)
    return np.unique([recent[gaps.argmax()] if gaps.any() else split for gaps in (beside, pauses)])
