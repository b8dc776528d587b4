"""Agglomerative hierarchical clustering (AHC), with any linkage of `linkages.py`."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from binshift.clustering.labels import renumber
from binshift.clustering.linkages import AverageLinkage, Linkage
from binshift.clustering.scores import Score
from binshift.core.arrays import Floats, Ints, Mask


class Merge(NamedTuple):
    """Two clusters, each named by the lowest starting label in it; kept < absorbed."""

    kept: int
    absorbed: int
    score: float


@dataclass(frozen=True, eq=False)
class Dendrogram:
    start: Ints  # each vector's cluster before the first merge
    merges: list[Merge]

    def cut(self, count: int = 1) -> Ints:
        """The labels when `count` clusters are left, or after the last merge if that is sooner."""
        root = np.arange(self.start.max(initial=-1) + 1)
        for kept, absorbed, _ in reversed(self.merges[: max(len(root) - count, 0)]):
            root[absorbed] = root[kept]
        return renumber(root[self.start])


def ahc(
    linkage: Linkage,
    labels: Ints,
    threshold: float = -np.inf,
    fewest: int = 1,
    most: int | None = None,
) -> Dendrogram:
    """Merge the clusters 0, 1, ... of `labels`, best pair first, while it scores `threshold`.

    `fewest` and `most` overrule the threshold. A pair that scores minus infinity never merges.
    """
    count = labels.max(initial=-1) + 1
    merges = _merge_down(linkage, labels, threshold)
    wanted = max(fewest, min(count - len(merges), most or count))
    if wanted < count - len(merges):
        merges = _merge_down(linkage, labels, -np.inf)
    return Dendrogram(labels, merges[: max(count - wanted, 0)])


def agglomerate(vectors: Floats, score: Score, threshold: float) -> Ints:
    """Average linkage from single vectors: the clusters of Kaldi's `agglomerative-cluster`."""
    if len(vectors) < 2:
        return np.arange(len(vectors))
    return ahc(AverageLinkage(vectors, score), np.arange(len(vectors)), threshold).cut()


def _merge_down(linkage: Linkage, labels: Ints, threshold: float) -> list[Merge]:
    names = np.arange(labels.max(initial=-1) + 1)
    active, heights = np.arange(len(names)), np.full(len(names), np.inf)
    merges: list[Merge] = []
    merge_heights: list[float] = []
    while len(names) > 1:
        a, b, scores = linkage.candidates(labels, active)
        due = np.flatnonzero((scores >= threshold) & (scores > -np.inf) & (a != b))
        if not len(due):
            break
        due = due[np.argsort(-scores[due], kind="stable")]
        chosen = due[unrivalled(a[due], b[due], len(names))] if linkage.in_rounds else due[:1]
        kept, absorbed = np.minimum(a, b)[chosen], np.maximum(a, b)[chosen]
        columns = names[kept], names[absorbed], scores[chosen]
        merges += map(Merge, *(column.tolist() for column in columns), strict=True)
        heights[kept] = np.minimum(scores[chosen], np.minimum(heights[kept], heights[absorbed]))
        merge_heights += heights[kept].tolist()
        target = np.arange(len(names))
        target[absorbed] = kept
        left, target = np.unique(target, return_inverse=True)
        labels, names, heights = target[labels], names[left], heights[left]
        active = np.unique(target[np.concatenate([a[due], b[due]])])
    if not linkage.in_rounds:
        return merges
    # A merge's height is the lowest score in its subtree, so it sorts after those that it needs.
    return [merges[i] for i in np.argsort(-np.array(merge_heights), kind="stable")]


def unrivalled(a: Ints, b: Ints, count: int) -> Mask:
    """Of pairs listed best first, those of which neither cluster is in a better pair."""
    ranks, best = np.arange(len(a)), np.full(count, len(a))
    np.minimum.at(best, a, ranks)
    np.minimum.at(best, b, ranks)
    return (best[a] == ranks) & (best[b] == ranks)
