from itertools import count, pairwise

import numpy as np
import pytest

from binshift import Turn
from binshift.change.settings import StreamSettings
from binshift.recipe.streaming import early_turns, label_delays
from binshift.streaming.events import Change, Speaker
from binshift.streaming.pace import Pace
from binshift.streaming.turns import Labelled, Tick, TurnMaker


def maker(latency=1.5):
    return TurnMaker(StreamSettings(1.0, 0.3, 0.0), Pace.of(latency), map(str, count(1)))


def tick(now, *rows, last=False):
    return Tick(now, [Labelled(*row) for row in rows], 55, not last, last)


def test_a_turn_corrects_its_early_label():
    turns, first = maker(), (0, 200, 0, None)
    assert turns.push(tick(240, first)) == [Speaker(0, "1", 2.4)]
    assert turns.push(tick(360, first, (220, 340, 0, 4))) == [
        Turn(0, 2, "1"),
        Change(2.1, 3.6),
        Speaker(2.2, "1", 3.6),
    ]
    assert turns.push(tick(480, first, (220, 460, 7, 4), last=True)) == [
        Speaker(2.2, "2", 4.8),
        Turn(2.2, 4.6, "2"),
    ]


@pytest.mark.parametrize(("odds", "speakers"), [(0.5, "121"), (-6, "1")])
def test_a_short_reply_is_a_turn_unless_the_classifier_denies_it(odds, speakers):
    rows = (0, 200, 0, None), (200, 250, 1, odds), (250, 500, 0, odds)
    events = maker().push(tick(520, *rows, last=True))
    assert "".join(one.speaker for one in events if isinstance(one, Turn)) == speakers


def test_a_long_pause_ends_a_turn_without_a_change():
    rows = (0, 200, 0, None), (230, 300, 0, -4), (400, 500, 0, -4)
    events = maker().push(tick(520, *rows, last=True))
    assert [one for one in events if not isinstance(one, Speaker)] == [(0, 3, "1"), (4, 5, "1")]


@pytest.mark.parametrize("seed", range(20))
def test_events_are_consistent_however_the_labels_waver(seed):
    rng = np.random.default_rng(seed)
    edges = np.cumsum(np.c_[rng.choice([0, 0, 30, 90, 400], 60), rng.integers(20, 220, 60)])
    spans, turns, events = edges.reshape(-1, 2).tolist(), maker(rng.choice([0.5, 1.5, 8])), []
    for now in range(120, edges[-1] + 120, 120):
        heard = [(a, b, int(rng.integers(3)), rng.normal(-2, 2)) for a, b in spans if b <= now]
        events += turns.push(tick(now, *heard[-8:], last=now >= edges[-1]))
    final = [one for one in events if not isinstance(one, Speaker)]
    for before, after in pairwise(final):
        if isinstance(before, Change):
            assert before.time <= after.start < before.decided
        elif isinstance(after, Turn):
            assert before.speaker == after.speaker and before.end < after.start
        else:
            assert before.end <= after.time
    given = [one for one in final if isinstance(one, Turn)]
    assert all(sum(t.start <= a / 100 and b / 100 <= t.end for t in given) == 1 for a, b in spans)
    starts = [one.start for one in events if isinstance(one, Speaker)]
    assert starts == sorted(starts) and starts[0] == given[0].start


def test_a_correction_counts_from_when_it_is_made():
    events = [Speaker(1, "a", 2), Speaker(1, "b", 4), Turn(1, 6, "b"), Speaker(7, "a", 9)]
    events.append(Turn(7, 8, "c"))
    assert early_turns(events) == [(1, 4, "a"), (4, 6, "b"), (7, 8, "a")]
    assert label_delays(events) == [1, 2]
