"""The settings of one recording's diarization. conf/diarization.conf has their values."""

from dataclasses import dataclass


@dataclass(frozen=True)
class RecordingPldaSettings:
    """Variances are of unit vectors, summed over their dimensions."""

    centring: float  # the share of the recording's mean that is room, line and language
    between: float  # variance between speakers
    within: float  # variance of a subsegment of one second
    drift: float  # variance that no amount of one speaker's speech averages out
    dimension: float  # how many independent numbers a vector is worth
    continuity: float  # weight of the log-odds against a change where two subsegments touch

    def __post_init__(self) -> None:
        if min(self.between, self.within, self.dimension) <= 0 or self.drift < 0:
            raise ValueError("the variances and the dimension must be positive")


@dataclass(frozen=True)
class CountSettings:
    proposal: float  # the LLR down to which AHC merges before the count model takes over
    threshold: float  # the count model's log-odds down to which clusters merge
    crowding: float  # log-odds taken off for each factor e by which the clusters are over two
    call: float  # log-odds taken off the merge that would leave one person on a telephone line
    fringe: float  # log-odds added for each factor e by which the larger cluster is over a minute


@dataclass(frozen=True)
class BaselineSettings:
    """The one number of each other clustering method that decides its count."""

    ahc: float  # the mean cosine down to which clusters merge
    meanshift: float  # the cosine at a window's edge
    spectral: float  # the share of the subsegments that each is tied to
    vbx: float  # F_B, the weight of the speakers' prior

    def __post_init__(self) -> None:
        if not (0 < self.spectral < 1 and self.vbx > 0):
            raise ValueError("expected a spectral share between 0 and 1, and a positive vbx")


@dataclass(frozen=True)
class ResegmentSettings:
    passes: int
    relevance: float  # MAP's relevance factor, in frames
    subsegment_weight: float  # of a subsegment's scores from clustering, spread over its frames
    switch_cost: float
    cut_cost: float  # in place of switch_cost between two subsegments
    pause_cost: float  # and across a pause
    change_weight: float  # of the detected log-odds of a change, taken off the first two costs


@dataclass(frozen=True)
class DiarizationSettings:
    plda: RecordingPldaSettings
    count: CountSettings
    baselines: BaselineSettings
    resegment: ResegmentSettings
    bridge: int  # frames; a speaker keeps the floor through a pause this long
    overlap_reach: int  # frames; a second speaker must talk this near to an overlap

    def __post_init__(self) -> None:
        if min(self.bridge, self.overlap_reach) < 0:
            raise ValueError("bridge and overlap-reach can't be negative")
