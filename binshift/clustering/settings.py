"""The default clusterer's settings, which stage 8 tunes for each band."""

from dataclasses import dataclass


@dataclass(frozen=True)
class BandSettings:
    """Thresholds are log-likelihood ratios of one speaker against two."""

    first_threshold: float = 15.0  # while little is known of the pool
    threshold: float = 8.0  # then, if every cluster is small
    discount: float = 8.0  # taken off for each factor e by which small clusters are rarer
    drift: float = 0.03  # variance between two sittings of a speaker; within one it is 1
    neighbour_threshold: float = 0.0  # under this, the nearest clips still aren't neighbours
    contact: float = 0.25  # the share of the expected neighbours that joins two clusters

    def __post_init__(self) -> None:
        if self.drift < 0:
            raise ValueError("drift is a variance, and can't be negative")


@dataclass(frozen=True)
class PoolSettings:
    wide: BandSettings = BandSettings()
    narrow: BandSettings = BandSettings(8.0, 4.0, 4.0)

    def band(self, narrow: bool) -> BandSettings:
        return self.narrow if narrow else self.wide
