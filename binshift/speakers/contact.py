"""Joining clusters whose clips are each other's neighbours.

A voice is no Gaussian. One that varies much is cut into clusters with distinct means, which PLDA
won't merge; but along the cut their clips lie side by side, as those of two speakers don't.
"""

import numpy as np

from binshift.clustering.labels import join_pairs
from binshift.clustering.neighbours import nearest
from binshift.clustering.overcluster import cells
from binshift.clustering.scores import PldaScore
from binshift.core.arrays import Floats, Ints
from binshift.speakers.groups import Clips
from binshift.speakers.settings import PoolBandSettings

NEIGHBOURS = 12
FULL_REACH = 18  # clips in a cluster
CELL_SIZE = 8192  # clips that are searched together
PASSES = 4


def join_touching(clips: Clips, labels: Ints, settings: PoolBandSettings) -> Ints:
    """Join pairs of clusters that touch each other most, and by more than `contact`."""
    ends = _neighbour_pairs(clips, labels, settings)
    for _ in range(PASSES):
        a, b, strength = _contacts(labels[ends], np.bincount(labels))
        close = strength > settings.contact
        labels = join_pairs(labels, a[close], b[close], strength[close])
    return labels


def _neighbour_pairs(clips: Clips, labels: Ints, settings: PoolBandSettings) -> Ints:
    """(2, pairs): clips, and those of their nearest in other clusters that are near enough."""
    score, pairs = PldaScore(clips.psi), []
    sums, weights = clips.totals(labels)
    sizes = np.bincount(labels)[labels]
    for cell in cells((sums / weights[:, None]).astype(np.float32)[labels], CELL_SIZE):
        vectors = clips.vectors[cell]
        found, scores = nearest(score.left(vectors), score.right(vectors), NEIGHBOURS + 1)
        # In a small cluster the nearest must include strangers, so between two the reach shrinks.
        larger = np.maximum(sizes[cell, None], sizes[cell[found]])
        reach = settings.reach * np.minimum(1, larger / FULL_REACH)
        nearest_other = scores[:, 1:2]  # column 0 is the clip itself
        threshold = (nearest_other - reach).clip(settings.neighbour_threshold)
        rows, places = np.nonzero(
            (scores > threshold) & (labels[cell, None] != labels[cell[found]])
        )
        pairs.append(cell[np.stack([rows, found[rows, places]])])
    return np.concatenate(pairs, axis=1)


def _contacts(ends: Ints, sizes: Ints) -> tuple[Ints, Ints, Floats]:
    """Pairs of clusters, and their links as a share of those that two random halves would have."""
    low, high = np.sort(ends[:, ends[0] != ends[1]], axis=0)
    pairs, links = np.unique(low * len(sizes) + high, return_counts=True)
    a, b = np.divmod(pairs, len(sizes))
    expected = 2 * sizes[a] * sizes[b] * np.minimum(1, NEIGHBOURS / (sizes[a] + sizes[b]))
    return a, b, links / expected
