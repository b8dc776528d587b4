"""What a pool's own cluster sizes say about a merge, before any voice is compared.

The clips a speaker follow a gamma distribution with mean mu and shape r, fitted to the clusters
found so far. Its density of log n is g(n) ~ n^r exp(-r n / mu), so for clusters of n and m clips

    log [g(n + m) g(mu) / (g(n) g(m))] = r (log(mu / n + mu / m) - 1).

Where all speakers have about as many clips, r is large, and a stray clip is likelier part of one
than a new speaker. In a heavy-tailed pool r is near 1, and the voices decide. Priors on cluster
sizes are from Betancourt, Zanella and Steorts (2022).
"""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from binshift.clustering.linkages import Candidates, Linkage
from binshift.core.arrays import Floats, Ints

PRIOR_CLUSTERS = 1  # the fit starts from this many, of an exponential distribution (r = 1)
LOG_ODDS_RANGE = -1.0, 7.0  # however even the pool, clear voices overrule its sizes


@dataclass(frozen=True)
class SizePrior:
    mean: float = 1.0
    shape: float = 0.0  # 0 says nothing

    @staticmethod
    def fit(labels: Ints) -> SizePrior:
        """By moments over the clips, not the clusters, so that strays count for little."""
        sizes = np.bincount(labels)[labels]
        mean = sizes.mean()
        clusters = len(labels) / mean
        variation = (clusters * sizes.var() / mean**2 + PRIOR_CLUSTERS) / (
            clusters - 1 + PRIOR_CLUSTERS
        )
        return SizePrior(mean, 1 / variation)

    def log_odds(self, n: Floats | float, m: Floats | float) -> Floats:
        ratio = self.shape * (np.log(self.mean / n + self.mean / m) - 1)
        return np.asarray(np.clip(ratio, *LOG_ODDS_RANGE))


@dataclass(frozen=True)
class WithSizePrior:
    """A linkage's scores plus `weight` times the prior's log-odds."""

    in_rounds: ClassVar[bool] = True
    linkage: Linkage
    prior: SizePrior
    weight: float
    sizes: Ints  # the clips behind each of the linkage's vectors
    most: float = np.inf  # that the prior may add

    def candidates(self, labels: Ints, active: Ints) -> Candidates:
        a, b, scores = self.linkage.candidates(labels, active)
        sizes = np.bincount(labels, self.sizes)
        bonus = self.weight * self.prior.log_odds(sizes[a], sizes[b])
        return a, b, scores + np.minimum(bonus, self.most)
