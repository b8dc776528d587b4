"""Change-point measures, from Zdansky (2006), Section 4.2. Times are in seconds."""

from collections.abc import Iterable
from dataclasses import dataclass
from operator import attrgetter

import numpy as np
from numpy.typing import ArrayLike

from binshift.core.arrays import Floats, Ints
from binshift.turns import Turn

TOLERANCE = 1.0
_DECIMALS = 6  # distances are compared in microseconds, so 2.3 − 1.3 is not under a second


@dataclass(frozen=True)
class ChangeScore:
    """Counts, and rates in percent. Pool recordings with `sum(scores, ChangeScore())`."""

    reference: int = 0
    found: int = 0
    linked: int = 0

    @property
    def recall(self) -> float:
        return _percent(self.linked, self.reference)

    @property
    def precision(self) -> float:
        return _percent(self.linked, self.found)

    @property
    def f(self) -> float:
        """2RP / (R + P)."""
        return _percent(2 * self.linked, self.reference + self.found)

    def __add__(self, other: ChangeScore) -> ChangeScore:
        return ChangeScore(
            self.reference + other.reference, self.found + other.found, self.linked + other.linked
        )


@dataclass(frozen=True)
class Placement:
    """How closely linked changes are placed: Zdansky's (2006) Δ2/3, Δ0.95 and δ10."""

    two_thirds_ms: float
    ninety_five_ms: float
    within_10_ms: float  # percent


def link_changes(
    reference: ArrayLike, found: ArrayLike, tolerance: float = TOLERANCE
) -> tuple[Ints, Ints]:
    """Indices of the pairs that are each other's nearest and under `tolerance` apart.

    Both lists are sorted. Of two that are equally near, the earlier counts.
    """
    reference, found = np.asarray(reference, float), np.asarray(found, float)
    if not len(reference) or not len(found):
        return np.zeros(0, int), np.zeros(0, int)
    partner = _nearest(reference, found)
    mutual = _nearest(found, reference)[partner] == np.arange(len(reference))
    linked = np.flatnonzero(mutual & (_distance(reference, found[partner]) < tolerance))
    return linked, partner[linked]


def score_changes(
    reference: ArrayLike, found: ArrayLike, tolerance: float = TOLERANCE
) -> ChangeScore:
    linked, _ = link_changes(reference, found, tolerance)
    return ChangeScore(np.size(reference), np.size(found), len(linked))


def position_errors(reference: ArrayLike, found: ArrayLike, tolerance: float = TOLERANCE) -> Floats:
    """The distance within each linked pair."""
    true, partner = link_changes(reference, found, tolerance)
    return _distance(np.asarray(reference, float)[true], np.asarray(found, float)[partner])


def placement(errors: Floats) -> Placement:
    """Summarise position errors, which may be joined from many recordings."""
    if not len(errors):
        return Placement(np.nan, np.nan, np.nan)
    two_thirds, ninety_five = 1000 * np.quantile(errors, [2 / 3, 0.95], method="inverted_cdf")
    return Placement(float(two_thirds), float(ninety_five), float(100 * np.mean(errors < 0.01)))


def speaker_changes(turns: Iterable[Turn]) -> Floats:
    """When the floor passes to another speaker: as they come in, or midway through a pause.

    Speech that lies wholly within another's turn takes the floor from no one.
    """
    changes = []
    holder, held_until = None, -np.inf
    longest_first = sorted(turns, key=attrgetter("end"), reverse=True)
    for start, end, speaker in sorted(longest_first, key=attrgetter("start")):
        if end > held_until and end > start:
            if speaker != holder and holder is not None:
                changes.append(start if start < held_until else (held_until + start) / 2)
            holder, held_until = speaker, end
    return np.array(changes, float)


def _nearest(times: Floats, candidates: Floats) -> Ints:
    after = np.minimum(candidates.searchsorted(times), len(candidates) - 1)
    before = np.maximum(after - 1, 0)
    earlier = _distance(times, candidates[before]) <= _distance(times, candidates[after])
    return np.where(earlier, before, after)


def _distance(first: Floats, second: Floats) -> Floats:
    return np.abs(first - second).round(_DECIMALS)


def _percent(part: int, whole: int) -> float:
    return 100 * part / whole if whole else 100.0  # with nothing to find, nothing is missed
