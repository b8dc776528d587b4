"""The settings that stages 8 and 9 tune for each band: for pools of clips, and for a recording."""

from dataclasses import dataclass


@dataclass(frozen=True)
class PoolBandSettings:
    """Thresholds are log-likelihood ratios of one speaker against two."""

    first_threshold: float = 25.0  # while little is known of the pool
    threshold: float = 14.0  # then, if every cluster is small
    discount: float = 13.0  # taken off for each factor e by which small clusters are rarer
    drift: float = 0.02  # variance between two sittings of a speaker
    spread: float = 0.8  # variance expected within a sitting, against PLDA's, which has seen many
    trust: float = 400.0  # that expectation counts as much as this many of the pool's clips
    neighbour_threshold: float = -6.0  # under this, the nearest clips still aren't neighbours
    reach: float = 24.0  # nor are those that score this far under the very nearest
    contact: float = 0.25  # the share of the expected neighbours that joins two clusters
    alike: float = 0.0  # the cosine from which two clusters are one person's sittings; 0 for never

    def __post_init__(self) -> None:
        if self.drift < 0 or min(self.spread, self.trust) <= 0:
            raise ValueError("drift, spread and trust must be positive")


@dataclass(frozen=True)
class PoolSettings:
    wide: PoolBandSettings = PoolBandSettings()
    narrow: PoolBandSettings = PoolBandSettings(first_threshold=10.0, threshold=0.0, discount=7.0)

    def band(self, narrow: bool) -> PoolBandSettings:
        return self.narrow if narrow else self.wide
