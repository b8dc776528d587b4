"""At each tick: subsegments → change classifier → clustering → a label for each recent subsegment.

Ticks fall on a fixed grid of frames, so chunk sizes can't alter what they see.
"""

from collections.abc import Iterator

import numpy as np

from binshift.core.arrays import Floats
from binshift.model import Model
from binshift.speakers.known import STRANGER, KnownSpeakers, identify
from binshift.streaming.changes import LiveChanges
from binshift.streaming.clustering import OnlineClusterer
from binshift.streaming.pace import Pace
from binshift.streaming.subsegmenter import Subsegment, Subsegmenter
from binshift.streaming.turns import Labelled, Tick


class Tracker:
    def __init__(
        self,
        model: Model,
        pace: Pace,
        changes: LiveChanges,
        clusterer: OnlineClusterer,
        known: KnownSpeakers | None = None,
    ) -> None:
        self._model, self._pace, self._changes, self._clusterer = model, pace, changes, clusterer
        self._known = known
        self._subsegmenter = Subsegmenter(model, pace, raw_in_both=bool(known))
        self._waiting = np.empty((0, model.settings.mfcc.num_ceps), np.float32)
        self._now = 0

    def push(self, mfcc: Floats, last: bool = False) -> Iterator[Tick]:
        self._waiting = np.concatenate([self._waiting, mfcc])
        while len(self._waiting) >= self._pace.tick:
            frames, self._waiting = np.split(self._waiting, [self._pace.tick])
            yield self._tick(frames, last=False)
        if last and self._now + len(self._waiting):
            yield self._tick(self._waiting, last=True)

    def _tick(self, mfcc: Floats, last: bool) -> Tick:
        self._now += len(mfcc)
        model, narrow = self._model, self._clusterer.narrow
        recent = self._subsegmenter.push(mfcc, narrow, last)
        backend = model.speaker_model(narrow).backend
        changed = self._changes.push(self._subsegmenter.speech, recent, backend, narrow)
        speaking = self._subsegmenter.speaking
        self._clusterer.push(recent, len(mfcc), changed or not speaking, last)
        names = self._names(recent)
        rows = [
            Labelled(one.start, one.end, names.get(one.speaker, one.speaker), one.odds)
            for one in recent
        ]
        return Tick(self._now, rows, model.settings.diarization.bridge, speaking, last)

    def _names(self, recent: list[Subsegment]) -> dict[int, str]:
        """Of the known people among the speakers at hand, who serve as each other's cohort."""
        summary = self._clusterer.summary
        if not (self._known and recent and summary.speakers):
            return {}
        at_hand = {*self._clusterer.rivals, *(one.speaker for one in recent)}
        speakers = sorted(at_hand & summary.speakers.keys())
        people = identify(self._known.log_odds(summary.embeddings(speakers)))
        found = zip(speakers, people.tolist(), strict=True)
        return {speaker: self._known.names[n] for speaker, n in found if n != STRANGER}
