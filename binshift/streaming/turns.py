"""From the latest subsegments, whose speakers may yet be revised, to events."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from binshift.change.settings import StreamSettings
from binshift.clustering.viterbi import viterbi
from binshift.core.arrays import FRAME_RATE
from binshift.streaming.events import Change, Event, Speaker
from binshift.streaming.pace import Pace
from binshift.turns import Turn

Label = int | str  # a stranger's number, or a known person's name

_SILENCE = 60  # frames, on top of the wait, after which a speaker has finished
_MOST_COST = 3.0  # seconds


class Labelled(NamedTuple):
    """A subsegment as the stream sees it now."""

    start: int
    end: int
    label: Label
    odds: float | None  # of a change at its start, once the classifier has been asked


class Tick(NamedTuple):
    now: int
    recent: list[Labelled]
    bridge: int  # frames; a turn takes in a pause this long
    speaking: bool
    last: bool


class TurnMaker:
    def __init__(self, settings: StreamSettings, pace: Pace, names: Iterator[str]) -> None:
        self._settings, self._wait, self._hold = settings, pace.wait, pace.hold
        self._unused_names, self._names = names, dict[Label, str]()
        self._pending: dict[int, Labelled] = {}
        self._final: Labelled | None = None  # the last turn, as far as it is final
        self._given = True  # whether that turn has been given out
        self._last_change = -1  # the start of the speech after it
        self._said: tuple[int, Label] = (-1, -1)

    def push(self, tick: Tick) -> list[Event]:
        now, done = tick.now, self._final.end if self._final else 0
        self._pending.update((one.start, one) for one in tick.recent if one.start >= done)
        pending = self._smooth(list(self._pending.values()))
        ended = tick.last or (
            pending and not tick.speaking and now - pending[-1].end > self._wait + _SILENCE
        )
        ripe = [one for one in pending if ended or now - one.start >= self._wait]
        changes = [self._is_change(a, b) for a, b in zip([self._final, *ripe], ripe, strict=False)]
        final = max((n for n, change in enumerate(changes) if change), default=0)
        final = len(ripe) if ended else max(final, sum(now - one.end > self._hold for one in ripe))

        events: list[Event] = []
        turn = None if self._given else self._final
        for n, (one, change) in enumerate(zip(ripe, changes, strict=True)):
            if change or not turn or one.start - turn.end > tick.bridge or one.label != turn.label:
                if n <= final:
                    events += self._give_turn()
                if change:
                    events.append(self._change(one.start, now))
                turn = one
            turn = turn._replace(end=one.end)
            if turn.start >= self._said[0] and self._said != (turn.start, turn.label):
                self._said = turn.start, turn.label
                events.append(Speaker(turn.start / FRAME_RATE, self._name(one), now / FRAME_RATE))
            if n < final:
                self._final, self._given = turn, False
                del self._pending[one.start]
        return events + self._give_turn() if ended else events

    def _smooth(self, pending: list[Labelled]) -> list[Labelled]:
        """Viterbi: a subsegment's seconds count for its label, and a switch costs the more, the
        less the change classifier believes in it."""
        if not pending:
            return pending
        rows = [self._final, *pending] if self._final else pending
        labels = list(dict.fromkeys(one.label for one in rows))
        scores = np.zeros((len(rows), len(labels)))
        for row, one in zip(scores, rows, strict=True):
            row[labels.index(one.label)] = (one.end - one.start) / FRAME_RATE
        if self._final:
            scores[0, 0] = len(rows) * _MOST_COST
        path = viterbi(scores, np.array([self._switch_cost(one) for one in rows]))[-len(pending) :]
        return [one._replace(label=labels[n]) for one, n in zip(pending, path, strict=True)]

    def _switch_cost(self, one: Labelled) -> float:
        if one.start == self._last_change:
            return 0.0
        doubt = self._settings.change_threshold - (-2.0 if one.odds is None else one.odds)
        return min(max(self._settings.switch_cost * doubt, 0.0), _MOST_COST)

    def _is_change(self, before: Labelled | None, one: Labelled) -> bool:
        if not before or one.start == self._last_change:
            return False
        heard = one.odds is not None and one.odds > self._settings.change_threshold
        return heard or one.label != before.label

    def _change(self, start: int, now: int) -> Change:
        """A change in a pause lies in its middle."""
        assert self._final
        self._last_change = start
        return Change((self._final.end + start) // 2 / FRAME_RATE, now / FRAME_RATE)

    def _give_turn(self) -> list[Event]:
        if self._given or not (turn := self._final):
            return []
        self._given = True
        return [Turn(turn.start / FRAME_RATE, turn.end / FRAME_RATE, self._name(turn))]

    def _name(self, one: Labelled) -> str:
        if isinstance(one.label, str):
            return one.label
        if one.label not in self._names:
            self._names[one.label] = next(self._unused_names)
        return self._names[one.label]
