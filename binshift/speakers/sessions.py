"""Joining the clusters that are one person at several sittings.

PLDA, once adapted to a pool, tells sittings apart as surely as speakers. The direction of a
cluster's mean forgives more, and the pool's own cluster sizes say which of them look like parts.
"""

import numpy as np

from binshift.clustering.labels import join_pairs, sum_by_label
from binshift.clustering.neighbours import nearest
from binshift.core.arrays import Floats, Ints, unit
from binshift.speakers.groups import Clips
from binshift.speakers.settings import PoolBandSettings

CANDIDATES = 3  # for each cluster
PASSES = 6
CROWDING = 0.06  # cosine, for each factor e in the number of clusters: some are alike by chance
PART = 0.12  # the same, for the smaller one's size against a usual cluster's
EXCESS = 0.8  # the same, where the two together would be larger than nearly all others
WHOLE = 40  # clips; a cluster this large is no part, however large the others are
DEEPEST = 2.0  # factors e; a person with one clip among talkers must still resemble them
_PRIOR_PAIRS = 4


def merge_sessions(clips: Clips, labels: Ints, settings: PoolBandSettings) -> Ints:
    """Join clusters whose cosine passes `alike`, plus what their number and sizes add to it."""
    # Directions count by what they tell of a speaker, but the strongest, like gender, are damped.
    scales = np.sqrt(clips.psi) / (1 + clips.psi) ** 0.75
    directions = unit(clips.vectors * scales.astype(np.float32))
    for _ in range(PASSES):
        sizes, voices = np.bincount(labels), clean_directions(directions, clips.weights, labels)
        others, cosines = nearest(voices, voices, CANDIDATES + 1)
        a, b = np.repeat(np.arange(len(sizes)), others.shape[1]), others.ravel()
        usual, large = np.percentile(sizes, [75, 90])
        margins = (
            cosines.ravel()
            - settings.alike
            - CROWDING * np.log(len(sizes))
            - PART * np.log(np.minimum(sizes[a], sizes[b]) / min(usual, WHOLE)).clip(-DEEPEST)
            - EXCESS * np.log((sizes[a] + sizes[b]) / large).clip(0)
        )
        chosen = (margins > 0) & (a != b)
        if not chosen.any():
            break
        labels = join_pairs(labels, a[chosen], b[chosen], margins[chosen])
    return labels


def clean_directions(directions: Floats, weights: Floats, labels: Ints) -> Floats:
    """Scaled means, whose products are the cosines that endless clips of each cluster would give.

    Noise adds nothing to the product of two different clips, so their mean product within a
    cluster is the squared length of its true mean.
    """
    sums = sum_by_label(directions * weights[:, None], labels)
    totals, own = np.bincount(labels, weights), np.bincount(labels, weights**2)
    products, pairs = (sums * sums).sum(axis=1) - own, totals**2 - own
    usual = (products.sum() + _PRIOR_PAIRS / 2) / (pairs.sum() + _PRIOR_PAIRS)
    squares = (products + _PRIOR_PAIRS * usual) / (pairs + _PRIOR_PAIRS)
    return (sums / (totals * np.sqrt(squares.clip(0.05)))[:, None]).astype(np.float32)
