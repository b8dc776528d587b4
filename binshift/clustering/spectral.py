"""Spectral clustering, with the count from the Laplacian's eigengap (von Luxburg, 2007)."""

import numpy as np

from binshift.clustering.labels import mean_by_label, renumber
from binshift.clustering.neighbours import nearest
from binshift.core.arrays import Floats, Ints, unit

_SAMPLE = 1500  # vectors in the graph; the others go to the nearest cluster
_FEWEST_NEIGHBOURS = 6
_MOST_CLUSTERS = 20  # unless more are asked for


def spectral(vectors: Floats, share: float, fewest: int = 1, most: int | None = None) -> Ints:
    """Each unit vector is tied to this share of the others, its nearest by cosine."""
    from scipy.cluster.hierarchy import cut_tree, ward  # slow to import

    if len(vectors) < 2:
        return np.zeros(len(vectors), np.int64)
    sample = vectors[:: -(-len(vectors) // _SAMPLE)].astype(np.float32)
    columns, cosines = nearest(sample, sample, max(_FEWEST_NEIGHBOURS, round(share * len(sample))))
    affinity = np.zeros((len(sample), len(sample)))
    np.put_along_axis(affinity, columns, cosines.clip(0), axis=1)
    affinity += affinity.T
    values, axes = np.linalg.eigh(np.diag(affinity.sum(axis=1)) - affinity)
    gaps = np.diff(values[: 1 + (most or max(fewest, _MOST_CLUSTERS))])[fewest - 1 :]
    count = fewest + int(gaps.argmax()) if len(gaps) else len(sample)
    labels = cut_tree(ward(axes[:, :count]), count).ravel()  # k-means' cost, without its seeds
    if len(sample) < len(vectors):
        labels = (vectors @ unit(mean_by_label(sample, labels)).T).argmax(axis=1)
    return renumber(labels)
