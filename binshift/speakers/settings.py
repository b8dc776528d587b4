"""The settings of `cluster_pool`, which stage 8 tunes for each band."""

from dataclasses import dataclass


@dataclass(frozen=True)
class PoolBandSettings:
    """These values are where tuning starts, and serve embedders that it has not seen."""

    session_threshold: float = 15.0  # the LLR from which two clusters are one session
    session_prior: float = 4.0  # the weight of the size prior against that LLR
    speaker_threshold: float = 0.22  # the correlation from which two sessions are one speaker's
    speaker_prior: float = 0.065  # the weight of the size prior against that correlation
    crowding: float = 0.08  # added to `speaker_threshold` for each factor e in the speaker count

    def __post_init__(self) -> None:
        if min(self.session_prior, self.speaker_prior, self.crowding) < 0:
            raise ValueError("session-prior, speaker-prior and crowding can't be negative")


@dataclass(frozen=True)
class PoolSettings:
    wide: PoolBandSettings = PoolBandSettings()
    narrow: PoolBandSettings = PoolBandSettings(speaker_threshold=0.15)

    def band(self, narrow: bool) -> PoolBandSettings:
        return self.narrow if narrow else self.wide
