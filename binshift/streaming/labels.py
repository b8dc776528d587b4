"""Gives each finished turn a speaker's label, once and for good."""

from dataclasses import dataclass
from itertools import count
from typing import NamedTuple

from binshift.change.online import Decision
from binshift.core.arrays import FRAME_RATE, Floats
from binshift.streaming.tracker import Spoken
from binshift.turns import Turn

MAX_SPEAKERS = 500  # past this, the one who has been silent longest is forgotten
_SHORTEST_FIRST_TURN = 150  # frames; a shorter turn is too little to make a new speaker of
_FULL_WEIGHT = 5 * FRAME_RATE


class Change(NamedTuple):
    """In seconds from the start of the stream."""

    time: float
    decided: float  # how much audio it took to know


Event = Change | Turn


@dataclass
class _Speaker:
    """A turn's score with this speaker is the weighted mean of its scores with their turns."""

    total: Floats
    weight: float


class Labeller:
    def __init__(self, same_speaker: float) -> None:
        self._same_speaker = same_speaker
        self._speakers: dict[str, _Speaker] = {}  # the last to speak comes last
        self._numbers = count(1)
        self._announced = True  # a change has been given out since the last turn
        self._last_end = 0

    def push(self, found: list[Decision | Spoken]) -> list[Event]:
        events: list[Event] = []
        for item in found:
            if isinstance(item, Decision):
                events.append(_change(*item))
            else:
                events += self._label(item)
            self._announced = isinstance(item, Decision)
        return events

    def _label(self, spoken: Spoken) -> list[Event]:
        name, events = self._identify(spoken), list[Event]()
        if not self._announced and name != next(reversed(self._speakers)):
            # The whole turn shows a change in the pause before it that its start did not.
            events.append(_change((self._last_end + spoken.start) // 2, spoken.decided))
        speaker = self._speakers.pop(name, _Speaker(0 * spoken.left, 0))
        weight = min(spoken.length, _FULL_WEIGHT)
        self._speakers[name] = _Speaker(
            speaker.total + weight * spoken.left, speaker.weight + weight
        )
        if len(self._speakers) > MAX_SPEAKERS:
            del self._speakers[next(iter(self._speakers))]
        self._last_end = spoken.end
        return [*events, Turn(spoken.start / FRAME_RATE, spoken.end / FRAME_RATE, name)]

    def _identify(self, spoken: Spoken) -> str:
        scores = {name: s.total @ spoken.right / s.weight for name, s in self._speakers.items()}
        if scores:
            best = max(scores, key=scores.__getitem__)
            if scores[best] > self._same_speaker or spoken.length < _SHORTEST_FIRST_TURN:
                return best
        return f"speaker{next(self._numbers)}"


def _change(position: int, decided: int) -> Change:
    return Change(position / FRAME_RATE, decided / FRAME_RATE)
