"""The settings that stages 8 and 9 tune for each band: for pools of clips, and for a recording."""

from dataclasses import dataclass


@dataclass(frozen=True)
class BandSettings:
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
    wide: BandSettings = BandSettings()
    narrow: BandSettings = BandSettings(first_threshold=10.0, threshold=0.0, discount=7.0)

    def band(self, narrow: bool) -> BandSettings:
        return self.narrow if narrow else self.wide


@dataclass(frozen=True)
class GroupingSettings:
    """Variances are of unit vectors, summed over their dimensions."""

    neighbours: int = 2  # mean shift's k
    centring: float = 0.5  # how much of the recording's mean is room, line and language
    projection: float = 30.0  # how far the directions in which its voices vary are shrunk
    between: float = 0.18  # variance between speakers
    noise: float = 1.1  # variance of a piece of one second
    noise_adaptation: float = 0.5  # 0 keeps `noise`; 1 scales it by the recording's own
    drift: float = 0.033  # variance that no amount of speech averages out: a voice is not constant
    dimension: float = 20.0  # how many independent numbers a vector is worth
    continuity: float = 0.9  # log-odds for the same speaker, where no pause parts two pieces
    threshold: float = 0.0  # the log-odds down to which clusters merge
    caution: float = 7.5  # added to it in the first round, before the vectors are adapted
    emphasis: float = 0.0  # from 0, where likeness is the cosine, to 1, where PLDA weights it
    alike: float = 0.68  # two speakers whose likeness is over this are one
    crowding: float = 0.15  # added to that for each factor e in their number, for chance
    brevity: float = 0.0  # taken off it for each factor e by which one says under 40 s
    odds: float = 0.0  # the weights in likeness of the other cues; joining.py describes them
    exchanges: float = 0.0
    fringe: float = 0.0
    bulk: float = 0.0
    clarity: float = 0.0
    monologue: float = 0.0
    least_seconds: float = 3.0  # less than this is no speaker, unless the count demands one

    def __post_init__(self) -> None:
        if min(self.neighbours, self.between, self.noise, self.dimension) <= 0 or self.drift < 0:
            raise ValueError("neighbours, the variances and the dimension must be positive")
