"""Small, pure clusters to start from, in time that grows with N and not with N^2."""

from collections.abc import Iterator

import numpy as np

from binshift.arrays import Floats, Ints
from binshift.clustering.labels import renumber
from binshift.clustering.meanshift import MERGE_DISTANCE, NearestBandwidth, mean_shift
from binshift.clustering.scores import Score

CELL_SIZE = 1024
POWER_STEPS = 4


def over_cluster(
    vectors: Floats, score: Score, k: int, merge_distance: float = MERGE_DISTANCE
) -> Ints:
    """Mean shift within cells of similar vectors: the same as `mean_shift` up to CELL_SIZE.

    A speaker may lie across two cells, so the caller must merge clusters afterwards.
    """
    labels = np.zeros(len(vectors), np.int64)
    for cell in _cells(vectors, np.arange(len(vectors))):
        found = mean_shift(vectors[cell], score, NearestBandwidth(k), merge_distance=merge_distance)
        labels[cell] = cell[found]
    return renumber(labels)


def _cells(vectors: Floats, members: Ints) -> Iterator[Ints]:
    """Halve the set across its widest direction until each part is small."""
    if len(members) <= CELL_SIZE:
        yield members
        return
    centred = vectors[members] - vectors[members].mean(axis=0)
    along = centred[:, centred.var(axis=0).argmax()]
    for _ in range(POWER_STEPS):
        along = centred @ (np.sign(along) @ centred)
    for half in np.array_split(np.argsort(along, kind="stable"), 2):
        yield from _cells(vectors, members[np.sort(half)])
