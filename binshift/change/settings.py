"""The thresholds of the change detectors."""

from dataclasses import dataclass


@dataclass(frozen=True)
class ChangeSettings:
    """K for each statistic."""

    ml: float
    i1: float
    i2: float
    block_seconds: float  # B, by which the on-line window grows

    def threshold(self, statistic: str) -> float:
        return float(getattr(self, statistic))


@dataclass(frozen=True)
class SweepSettings:
    """The lowest and the highest K of each statistic. Trees are built at the lowest."""

    ml: tuple[float, ...] = (50.0, 200.0)
    i1: tuple[float, ...] = (200.0, 6000.0)
    i2: tuple[float, ...] = (1.3, 10.0)
    num_thresholds: int = 200

    def __post_init__(self) -> None:
        for limits in (self.ml, self.i1, self.i2):
            if len(limits) != 2 or not 0 < limits[0] < limits[1] or self.num_thresholds < 2:
                raise ValueError("a sweep needs LOW,HIGH with 0 < LOW < HIGH, and two thresholds")

    def thresholds(self, statistic: str) -> list[float]:
        """Evenly spaced on a log scale, and rounded so that they can be typed."""
        low, high = getattr(self, statistic)
        steps = self.num_thresholds - 1
        return [float(f"{low * (high / low) ** (n / steps):.4g}") for n in range(steps + 1)]


@dataclass(frozen=True)
class RefineSettings:
    threshold: float  # the change classifier's log-odds above which a change stays


@dataclass(frozen=True)
class StreamSettings:
    change_threshold: float  # the classifier's log-odds at which it alone announces a change
    switch_cost: float  # seconds of another label that make up for each unit less
    eagerness: float  # log-odds for a new speaker, whose first words are all there is to go by
