"""Cluster and speaker purity: the measures of Salmun, Opher and Lapidot (2016)."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike


class Purity(NamedTuple):
    acp: float  # average cluster purity, in percent: falls when speakers are mixed
    asp: float  # average speaker purity: falls when a speaker is split
    k: float  # √(ACP · ASP)
    clusters: int


def purity(true_labels: ArrayLike, found_labels: ArrayLike) -> Purity:
    """With n_ij segments of speaker j in cluster i, ACP = Σ n_ij² / n_i / N; ASP has n_j."""
    _, speakers, speaker_sizes = np.unique(true_labels, return_inverse=True, return_counts=True)
    _, clusters, cluster_sizes = np.unique(found_labels, return_inverse=True, return_counts=True)
    if len(speakers) != len(clusters) or not len(speakers):
        raise ValueError("purity needs a true and a found label for each of one or more segments")
    cells, counts = np.unique(clusters * len(speaker_sizes) + speakers, return_counts=True)
    cell_clusters, cell_speakers = np.divmod(cells, len(speaker_sizes))
    acp = 100 * float(np.sum(counts**2 / cluster_sizes[cell_clusters])) / len(speakers)
    asp = 100 * float(np.sum(counts**2 / speaker_sizes[cell_speakers])) / len(speakers)
    return Purity(acp, asp, (acp * asp) ** 0.5, len(cluster_sizes))
