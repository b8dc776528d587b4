"""Small, pure clusters to start from, in time that grows with N and not with N^2."""

from collections.abc import Iterator

import numpy as np

from binshift.clustering.labels import renumber
from binshift.clustering.meanshift import MERGE_DISTANCE, NearestBandwidth, mean_shift
from binshift.clustering.scores import Score
from binshift.core.arrays import Floats, Ints

CELL_SIZE = 1024
POWER_STEPS = 4


def over_cluster(
    vectors: Floats, score: Score, k: int, merge_distance: float = MERGE_DISTANCE
) -> Ints:
    """Mean shift within cells of similar vectors: the same as `mean_shift` up to CELL_SIZE.

    A speaker may lie across two cells, so the caller must merge clusters afterwards.
    """
    labels = np.zeros(len(vectors), np.int64)
    for cell in cells(vectors, CELL_SIZE):
        found = mean_shift(vectors[cell], score, NearestBandwidth(k), merge_distance=merge_distance)
        labels[cell] = cell[found]
    return renumber(labels)


def cells(vectors: Floats, size: int, members: Ints | None = None) -> Iterator[Ints]:
    """Halve the set across its widest direction until no part is over `size`."""
    members = np.arange(len(vectors)) if members is None else members
    if len(members) <= size:
        yield members
        return
    for half in np.array_split(np.argsort(_along_widest(vectors[members]), kind="stable"), 2):
        yield from cells(vectors, size, members[np.sort(half)])


def _along_widest(vectors: Floats) -> Floats:
    centred = vectors - vectors.mean(axis=0)
    along = centred[:, centred.var(axis=0).argmax()]
    for _ in range(POWER_STEPS):
        along = centred @ (np.sign(along) @ centred)
    return along
