"""The settings of one recording's diarization."""

from dataclasses import dataclass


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


@dataclass(frozen=True)
class ResegmentSettings:
    passes: int = 1
    relevance: float = 64.0  # frames of a Gaussian at which MAP trusts them as much as the prior
    piece_weight: float = 4.0  # of a piece's scores from clustering, spread over its frames
    switch_cost: float = 10.0
    cut_cost: float = 7.0  # in place of switch_cost between two pieces
    pause_cost: float = 3.0  # and across a pause
    change_weight: float = 0.0  # of the turn detector's log-odds, taken off the first two costs


@dataclass(frozen=True)
class DiarizationSettings:
    grouping: GroupingSettings = GroupingSettings()
    resegment: ResegmentSettings = ResegmentSettings()
    bridge: int = 40  # frames; a speaker keeps the floor through a pause this long
    overlap_reach: int = 100_000  # frames; a second speaker must talk this near to an overlap
    heard_seconds: float = 60.0  # the most of a subsegment that the embedder listens to
