"""The diarization error rate, as NIST's md-eval computes it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from binshift.scoring.alignment import TICKS_PER_SECOND, Alignment, Regions, align
from binshift.scoring.assignment import best_pairs
from binshift.turns import Turn


@dataclass(frozen=True)
class Errors:
    """Seconds of speaker time. Pool recordings with `sum(errors, Errors())`."""

    scored: float = 0.0
    missed: float = 0.0
    false_alarm: float = 0.0
    confusion: float = 0.0

    @property
    def der(self) -> float:
        """In percent."""
        return self.percent(self.missed + self.false_alarm + self.confusion)

    @property
    def parts(self) -> list[float]:
        """Miss, false alarm and confusion in percent, which add up to the DER."""
        return [self.percent(part) for part in (self.missed, self.false_alarm, self.confusion)]

    def percent(self, seconds: float) -> float:
        """A share of the scored time. With none scored, any error at all counts as 100."""
        return 100 * seconds / self.scored if self.scored else 100.0 * (seconds > 0)

    def __add__(self, other: Errors) -> Errors:
        return Errors(
            self.scored + other.scored,
            self.missed + other.missed,
            self.false_alarm + other.false_alarm,
            self.confusion + other.confusion,
        )


def score_recording(
    reference: Sequence[Turn],
    system: Sequence[Turn],
    collar: float = 0.0,
    skip_overlap: bool = False,
    uem: Regions | None = None,
) -> Errors:
    """The collar is in seconds on each side of a boundary. Without a UEM all time counts."""
    alignment = align(reference, system, collar, skip_overlap, uem)
    return count_errors(alignment, map_speakers(alignment))


def map_speakers(alignment: Alignment) -> list[tuple[int, int]]:
    """The (reference, system) speaker pairs that share the most time, collars included."""
    # Less than one tick, to settle ties by the score and never by the speakers' names.
    tie_break = alignment.together_scored / (alignment.together_scored.sum() + 1)
    pairs = zip(*best_pairs(alignment.together + tie_break), strict=True)
    return [(int(row), int(column)) for row, column in pairs if alignment.together[row, column]]


def count_errors(alignment: Alignment, pairs: list[tuple[int, int]]) -> Errors:
    lengths = alignment.scored
    true = alignment.reference.talking(len(lengths))
    found = alignment.system.talking(len(lengths))
    both = np.minimum(true, found)
    correct = sum(alignment.together_scored[pair] for pair in pairs)
    return Errors(
        scored=float(lengths @ true) / TICKS_PER_SECOND,
        missed=float(lengths @ (true - both)) / TICKS_PER_SECOND,
        false_alarm=float(lengths @ (found - both)) / TICKS_PER_SECOND,
        confusion=float(lengths @ both - correct) / TICKS_PER_SECOND,
    )
