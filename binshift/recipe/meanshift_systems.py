"""The systems that Salmun, Opher and Lapidot (2016) compare, tuned for each number of speakers."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from statistics import fmean
from typing import Literal

from binshift.clustering.agglomerative import agglomerate
from binshift.clustering.meanshift import (
    FixedBandwidth,
    FullStarts,
    NearestBandwidth,
    RandomStarts,
    mean_shift,
)
from binshift.clustering.scores import CosineScore, PldaScore, Score
from binshift.core.arrays import Ints
from binshift.recipe.pools import ClusteringSettings, Pool, Row, score_runs


@dataclass(frozen=True)
class System:
    score: Literal["cosine", "plda"]
    parameter: Literal["h", "k", "threshold"]  # of mean shift, or of AHC
    starts: FullStarts | RandomStarts = FullStarts()
    every_size: bool = False  # or only in the comparisons
    long_training: bool = False

    def grid(self, settings: ClusteringSettings) -> Sequence[float]:
        grids = {
            "h": settings.distances,
            "k": settings.neighbours,
            "threshold": settings.thresholds,
        }
        return grids[self.parameter]

    def cluster(self, pool: Pool, value: float, settings: ClusteringSettings) -> Ints:
        score: Score
        if self.score == "cosine":
            vectors, score = pool.backend.normalise(pool.segments.raw), CosineScore()
            merge_distance = settings.cosine_merge_distance
        else:
            vectors = pool.backend.transform(pool.segments.raw)
            score, merge_distance = PldaScore(pool.backend.plda.psi), settings.plda_merge_distance
        if self.parameter == "threshold":
            return agglomerate(vectors, score, value)
        fixed = self.parameter == "h"
        bandwidth = FixedBandwidth(1 - value) if fixed else NearestBandwidth(int(value))
        return mean_shift(vectors, score, bandwidth, self.starts, merge_distance)


SYSTEMS = {
    "cosine_fixed_random": System("cosine", "h", RandomStarts(), every_size=True),
    "cosine_adaptive_random": System("cosine", "k", RandomStarts()),
    "cosine_adaptive_full": System("cosine", "k"),
    "plda_long": System("plda", "k", long_training=True),
    "plda": System("plda", "k", every_size=True),
    "agglomerative": System("plda", "threshold", every_size=True),
}


def tune_and_test(
    system: System,
    tuning: Sequence[Pool],
    test: Sequence[Pool],
    settings: ClusteringSettings,
    curve: bool,
) -> Iterator[Row]:
    """Test the value with the best K on the tuning pools, or for a curve, every value."""

    def runs(pools: Sequence[Pool], value: float) -> list[Row]:
        return list(score_runs(pools, partial(system.cluster, value=value, settings=settings)))

    tuned = {value: runs(tuning, value) for value in system.grid(settings)}
    best = max(tuned, key=lambda value: fmean(row["k"] for row in tuned[value]))
    for value, rows in tuned.items():
        tested = runs(test, value) if curve or value == best else []
        for split, results in ("tuning", rows), ("test", tested):
            yield from (
                {"split": split, "value": value, "chosen": value == best, **r} for r in results
            )
