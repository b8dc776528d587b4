"""Tuning the default clusterer: one setting for pools of every size and shape."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache, partial
from statistics import fmean

import numpy as np

from binshift.arrays import Ints
from binshift.clustering.pool import cluster_pool
from binshift.clustering.settings import BandSettings
from binshift.recipe.pools import Pool, score_runs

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
COUNT_COST = 10.0  # points of K for each factor e by which the number of clusters is off
LEAST_GAIN = 0.05  # points; less is noise


def cluster_by_default(pool: Pool, settings: BandSettings) -> Ints:
    vectors = pool.backend.transform(pool.segments.raw)
    return cluster_pool(vectors, pool.backend.plda.psi, settings, pool.segments.seconds)


def tune_default(kinds: Sequence[Sequence[Pool]], start: BandSettings, passes: int) -> BandSettings:
    """Move one setting at a time while it pays, with finer steps in each pass."""

    @cache
    def merit(settings: BandSettings) -> float:
        return fmean(_merit(pools, settings) for pools in kinds)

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


def _merit(pools: Sequence[Pool], settings: BandSettings) -> float:
    rows = score_runs(pools, partial(cluster_by_default, settings=settings))
    return fmean(r["k"] - COUNT_COST * abs(np.log(r["clusters"] / r["speakers"])) for r in rows)
