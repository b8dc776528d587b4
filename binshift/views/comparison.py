"""What a plot or page shows of a reference. `scoring.comparison.compare` computes it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from binshift.turns import Turn


class ErrorKind(NamedTuple):
    """One term of the DER, and where it occurs."""

    name: str  # miss, false alarm or confusion
    percent: float
    spans: list[tuple[float, float]]  # in seconds


@dataclass(frozen=True)
class Comparison:
    reference: Sequence[Turn]
    partners: Mapping[str, str]  # the reference speaker of each system speaker who has one
    errors: Sequence[ErrorKind]
    collar: float

    def label(self, speaker: str) -> str:
        """The name of a reference speaker's lane."""
        return f"reference: {speaker}{'' if speaker in self.partners.values() else ' (unpaired)'}"

    @property
    def summary(self) -> str:
        collar = f"collar {self.collar:g} s" if self.collar else "no collar"
        return f"DER {sum(kind.percent for kind in self.errors):.1f}%, {collar}"
