"""Asks the change classifier about the starts of the latest subsegments."""

from collections.abc import Callable, Sequence
from itertools import compress

import numpy as np

from binshift.change.boundary_features import BoundaryFeatures
from binshift.change.speech import SHORTEST_SEGMENT, Speech
from binshift.core.arrays import FRAME_RATE, Floats, Ints, Spans
from binshift.embedding.backend import Backend
from binshift.streaming.subsegmenter import Subsegment

_COMPARED = 6 * FRAME_RATE  # the most speech on the two sides together
_EARLIEST, _LATEST = 70, 3 * FRAME_RATE  # the speech after a boundary while it is asked about
_HOPELESS = -3.0  # log-odds under which it is not asked about again


class LiveChanges:
    def __init__(self, classifier: Callable[[Floats], Floats]) -> None:
        self._classifier = classifier
        self._newest: Subsegment | None = None
        self._last_change = 0  # the frame from which the left side is taken

    def push(
        self, speech: Speech, recent: Sequence[Subsegment], backend: Backend, narrow: bool
    ) -> bool:
        """Sets the subsegments' `odds`, and tells whether there is a new change."""
        recent = [one for one in recent if narrow in one.raw]
        if not recent or recent[-1] is self._newest:
            return False
        for one in recent:  # the open one has been made anew
            if self._newest and one.start == self._newest.start:
                one.odds = self._newest.odds
        self._newest = recent[-1]
        spans = speech.frames.searchsorted([(one.start, one.end) for one in recent])
        speech = speech[: spans[-1, 1]]
        left = max(int(speech.frames.searchsorted(self._last_change)), len(speech) - _COMPARED)
        left = max(left, spans[0, 0])
        starts, after = spans[:, 0], len(speech) - spans[:, 0]
        shortest = SHORTEST_SEGMENT // 2
        asked = np.array([(one.odds or 0) > _HOPELESS for one in recent])
        asked &= (starts >= left + shortest) & (after <= _LATEST)
        asked &= after >= (shortest if recent[-1].closed else _EARLIEST)
        if not asked.any():
            return False
        raw = np.array([one.raw[narrow] for one in recent])

        def embed(sides: Spans) -> Floats:
            """The mean of the subsegments' embeddings, weighted by their frames in the side."""
            shared = np.diff(spans.clip(sides[:, :1, None], sides[:, 1:, None]))[..., 0]
            return shared @ raw / shared.sum(axis=1, keepdims=True).clip(1)

        odds = self._classify(BoundaryFeatures(speech, embed, backend), left, starts[asked])
        subsegments, best = list(compress(recent, asked)), odds.argmax()
        if odds[best] > 0:  # The other boundaries' sides hold this change, so their odds are void.
            subsegments[best].odds, self._last_change = float(odds[best]), subsegments[best].start
            return True
        for one, value in zip(subsegments, odds.tolist(), strict=True):
            one.odds = value
        return False

    def _classify(self, features: BoundaryFeatures, left: int, positions: Ints) -> Floats:
        return self._classifier(features.live(left, positions))
