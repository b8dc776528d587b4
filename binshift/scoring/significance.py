"""Whether one change detector's F is really higher than another's.

Spliced records use each speaker's speech many times, so changes aren't independent trials. The
bootstrap draws speakers instead. A change counts as often as the product of its two speakers'
draws, and a false alarm as often as the speaker it interrupts.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from binshift.core.arrays import Floats
from binshift.core.seeding import generator
from binshift.scoring.changes import link_changes, speaker_changes
from binshift.turns import Turns

LEVEL = 0.001  # as in Zdansky (2006)
_RESAMPLES = 20_000


class Difference(NamedTuple):
    points: float  # of F
    low: float  # the interval that holds 1 − LEVEL of the resamples
    high: float
    p: float  # two-sided


def resample_f(references: Mapping[str, Turns], found: Mapping[str, Floats]) -> Floats:
    """F as measured, then in each resample. Every system gets the same draws, so they pair."""
    names = sorted({turn.speaker for turns in references.values() for turn in turns})
    changes, linked = np.zeros((2, len(names), len(names)))
    false_alarms = np.zeros(len(names))
    for recording, turns in references.items():
        times = speaker_changes(turns)
        speakers = np.searchsorted(names, [turn.speaker for turn in turns])
        starts = np.array([turn.start for turn in turns])
        after = np.abs(times[:, None] - starts).argmin(axis=1)
        true, partners = link_changes(times, found[recording])
        np.add.at(changes, (speakers[after - 1], speakers[after]), 1)
        np.add.at(linked, (speakers[after[true] - 1], speakers[after[true]]), 1)
        interrupted = starts[1:].searchsorted(np.delete(found[recording], partners))
        np.add.at(false_alarms, speakers[interrupted], 1)

    shares = np.full(len(names), 1 / len(names))
    draws = generator("bootstrap").multinomial(len(names), shares, _RESAMPLES + 1).astype(float)
    draws[0] = 1
    hits, total = ((draws @ pairs * draws).sum(axis=1) for pairs in (linked, changes))
    return 200 * hits / np.maximum(total + hits + draws @ false_alarms, 1)


def compare(first: Floats, second: Floats) -> Difference:
    """How far the first of two results of `resample_f` is above the second."""
    measured, resampled = first[0] - second[0], (first - second)[1:]
    low, high = np.quantile(resampled, [LEVEL / 2, 1 - LEVEL / 2])
    against = min((resampled <= 0).sum(), (resampled >= 0).sum())
    p = min(2 * (against + 1) / (len(resampled) + 1), 1.0)
    return Difference(float(measured), float(low), float(high), float(p))
