"""Tuning the default clusterer: one setting for pools of every size and shape."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache, partial
from statistics import fmean

import numpy as np

from binshift.core.arrays import Ints
from binshift.recipe.pools import Pool, score_runs
from binshift.speakers.pool import cluster_pool
from binshift.speakers.settings import PoolBandSettings

# Not drift: 60 speakers gain from a high one, which then merges many in a larger crowd.
STEPS = {
    "threshold": 6.0,
    "discount": 3.0,
    "alike": 0.04,
    "first_threshold": 10.0,
    "spread": 0.15,
    "neighbour_threshold": 6.0,
    "reach": 8.0,
    "contact": 0.15,
}
# Points of K for each factor e by which the count is off. In a skewed pool it can only be rough.
EVEN_COUNT_COST, SKEWED_COUNT_COST = 30.0, 10.0
LEAST_GAIN = 0.05  # points; less is noise


def cluster_by_default(pool: Pool, settings: PoolBandSettings) -> Ints:
    vectors = pool.backend.transform(pool.segments.raw)
    return cluster_pool(vectors, pool.backend.plda.psi, settings, pool.segments.seconds)


def tune_default(
    kinds: Sequence[tuple[Sequence[Pool], bool]], start: PoolBandSettings, passes: int
) -> PoolBandSettings:
    """Move one setting at a time while it pays, with finer steps in each pass.

    A kind is some draws of one size, and whether they are skewed.
    """

    @cache
    def merit(settings: PoolBandSettings) -> float:
        return fmean(_merit(pools, skewed, settings) for pools, skewed in kinds)

    best = start
    for number in range(passes):
        for name, step in STEPS.items():
            for change in step / 2**number, -step / 2**number:
                while True:
                    value = round(getattr(best, name) + change, 4)
                    if value <= 0 and not name.endswith("threshold"):
                        break
                    if merit(moved := replace(best, **{name: value})) < merit(best) + LEAST_GAIN:
                        break
                    best = moved
    return best


def _merit(pools: Sequence[Pool], skewed: bool, settings: PoolBandSettings) -> float:
    rows = score_runs(pools, partial(cluster_by_default, settings=settings))
    cost = SKEWED_COUNT_COST if skewed else EVEN_COUNT_COST
    return fmean(r["k"] - cost * abs(np.log(r["clusters"] / r["speakers"])) for r in rows)
