"""Average-linkage agglomeration: the clusters of Kaldi's `agglomerative-cluster`.

Kaldi needs all N x N scores. Here a cluster is its mean score factors, and in each round all pairs
of mutually nearest clusters merge at once, which for average linkage gives the same tree.
"""

import numpy as np

from binshift.clustering.labels import renumber, sum_by_label
from binshift.clustering.neighbours import nearest
from binshift.clustering.scores import Score
from binshift.core.arrays import Floats, Ints


def agglomerate(vectors: Floats, score: Score, threshold: float) -> Ints:
    """Merge clusters while the average score between two of them is at least `threshold`."""
    labels = np.arange(len(vectors))
    if len(vectors) < 2:
        return labels
    data = score.prepare(vectors)
    left, right = score.left(data), score.right(data)
    names, sizes = labels.copy(), np.ones((len(labels), 1), np.float32)
    while len(names) > 1:
        own = np.arange(len(names))
        columns, scores = nearest(left / sizes, right / sizes, 2)
        other = (columns[:, 0] == own).astype(int)
        partner, best = columns[own, other], scores[own, other]
        joins = (partner[partner] == own) & (partner < own) & (best >= threshold)
        if not joins.any():  # rounding can make near ties circular; the best pair is always due
            joins[best.argmax()] = best.max() >= threshold
        if not joins.any():
            break
        rename = np.arange(len(labels))
        rename[names[joins]] = names[partner[joins]]
        labels = rename[labels]
        names, target = np.unique(rename[names], return_inverse=True)
        left, right, sizes = (sum_by_label(part, target) for part in (left, right, sizes))
        # An average never exceeds its best part, so a cluster with no good partner is finished.
        alive = np.bincount(target, best >= threshold) > 0
        names, left, right, sizes = names[alive], left[alive], right[alive], sizes[alive]
    return renumber(labels)
