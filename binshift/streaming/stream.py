"""The object that live samples are pushed into."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike

from binshift.api.diarizer import speaker_count
from binshift.api.enrolment import Folder, open_known
from binshift.api.models import ModelChoice, open_change_model
from binshift.change.classifier import read_classifier
from binshift.core.arrays import Floats
from binshift.errors import BinshiftError
from binshift.features.mfcc import MfccStream
from binshift.formats.audio import convert_blocks
from binshift.speakers.known import KnownSpeakers, stranger_names
from binshift.streaming.changes import LiveChanges
from binshift.streaming.clustering import OnlineClusterer
from binshift.streaming.events import Event, Speaker
from binshift.streaming.pace import LATENCY, Pace
from binshift.streaming.tracker import Tracker
from binshift.streaming.turns import TurnMaker

_BATCHES_A_SECOND = 7  # smaller chunks wait, since each pass through the stages has a fixed cost
_LOUDEST = 1e12  # more would overflow the spectrum


class Stream:
    """Follows the speakers of live mono audio.

    >>> stream = Stream(16000)
    >>> for chunk in microphone:
    ...     for event in stream.push(chunk):  # a Change or a Turn
    ...         print(event)
    >>> stream.finish()

    With `speaker_events`, a provisional `Speaker` comes about `latency` seconds into each turn.
    """

    def __init__(
        self,
        sample_rate: int,
        *,
        speaker_events: bool = False,
        latency: float = LATENCY,
        num_speakers: int | None = None,
        max_speakers: int | None = None,
        known: Folder | KnownSpeakers | None = None,
        model: ModelChoice = None,
    ) -> None:
        pace, count = Pace.of(latency), speaker_count(num_speakers, None, max_speakers)
        model = open_change_model(model)
        people = open_known(model, known=known)
        changes = LiveChanges(read_classifier(model.folder))
        self._mfcc = MfccStream(model.settings.mfcc)
        self._tracker = Tracker(model, pace, changes, OnlineClusterer(model, count), people)
        self._turns = TurnMaker(model.settings.stream, pace, stranger_names(people.names))
        self._speaker_events = speaker_events
        self._rate, self._finished = sample_rate, False
        self._waiting: list[Floats] = []
        self._num_waiting = 0
        self._resampled = convert_blocks(self._batches(), sample_rate)
        next(self._resampled)  # an empty batch, which checks the rate

    def push(self, samples: ArrayLike) -> list[Event]:
        """What these samples, floats or integers of any number, have decided."""
        if self._finished:
            raise BinshiftError("the stream has finished; start a new one")
        self._waiting.append(_as_floats(np.asarray(samples)))
        self._num_waiting += len(self._waiting[-1])
        if self._num_waiting * _BATCHES_A_SECOND < self._rate:
            return []
        return self._follow(next(self._resampled))

    def finish(self) -> list[Event]:
        """End the stream, and give what is left, such as the last turn."""
        if self._finished:
            return []
        events = self._follow(next(self._resampled))
        self._finished = True
        for tail in self._resampled:
            events += self._follow(tail)
        return events + self._follow(np.empty(0, np.float32), last=True)

    def _follow(self, samples: Floats, last: bool = False) -> list[Event]:
        ticks = self._tracker.push(self._mfcc.push(samples), last)
        events = [event for tick in ticks for event in self._turns.push(tick)]
        return [one for one in events if self._speaker_events or not isinstance(one, Speaker)]

    def _batches(self) -> Iterator[Floats]:
        while not self._finished:
            batch = np.concatenate([np.empty(0, np.float32), *self._waiting])
            self._waiting, self._num_waiting = [], 0
            yield batch


def _as_floats(samples: np.ndarray) -> Floats:
    """A copy, as sound drivers reuse their buffers."""
    if samples.shape[1:] == (1,):
        samples = samples[:, 0]
    if samples.ndim != 1 or samples.dtype.kind not in "fi":
        found = f"{samples.dtype} of shape {samples.shape}"
        raise BinshiftError(f"expected mono samples, as floats or signed integers, not {found}")
    if samples.dtype.kind == "i":
        bits = 16 if samples.itemsize == 8 else 8 * samples.itemsize  # int64 comes from a list
        return samples.astype(np.float32) / 2 ** (bits - 1)
    if not float(np.abs(samples).max(initial=0)) < _LOUDEST:
        raise BinshiftError("a sample is NaN, infinite or absurdly large; the chunk was not used")
    return samples.astype(np.float32)
