"""The default clusterer's settings, which stage 8 tunes for each band."""

from dataclasses import dataclass


@dataclass(frozen=True)
class BandSettings:
    merge_threshold: float = 0.0


@dataclass(frozen=True)
class PoolSettings:
    wide: BandSettings = BandSettings()
    narrow: BandSettings = BandSettings()

    def band(self, narrow: bool) -> BandSettings:
        return self.narrow if narrow else self.wide
