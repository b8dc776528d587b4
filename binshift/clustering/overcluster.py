"""Small, pure clusters to start from, in time that grows with N and not with N^2."""

from collections.abc import Callable, Iterator

import numpy as np

from binshift.clustering.labels import renumber
from binshift.clustering.meanshift import MERGE_DISTANCE, FullStarts, NearestBandwidth, mean_shift
from binshift.clustering.neighbours import score_blocks
from binshift.clustering.scores import Score
from binshift.core.arrays import Floats, Ints

CELL_SIZE = 1024
DUPLICATE_CELL_SIZE = 4096
POWER_STEPS = 4


def over_cluster(
    vectors: Floats, score: Score, k: int, merge_distance: float = MERGE_DISTANCE
) -> Ints:
    """Mean shift within cells of similar vectors: the same as `mean_shift` up to CELL_SIZE.

    A speaker may lie across two cells, so the caller must merge clusters afterwards.
    """
    options = score, NearestBandwidth(k), FullStarts(), merge_distance
    return in_cells(vectors, lambda cell: mean_shift(vectors[cell], *options))


def find_duplicates(vectors: Floats, score: Score, threshold: float) -> tuple[Ints, Ints]:
    """The first of each set of vectors that score `threshold` together, and each vector's set."""

    def first_alike(cell: Ints) -> Ints:
        data, firsts = score.prepare(vectors[cell]), np.arange(len(cell))
        for rows, scores in score_blocks(score.left(data), score.right(data)):
            alike = scores[:, : rows.stop] >= threshold
            np.fill_diagonal(alike[:, rows.start :], True)
            firsts[rows] = alike.argmax(axis=1)
        return firsts

    labels = in_cells(vectors, first_alike, DUPLICATE_CELL_SIZE)
    return np.unique(labels, return_index=True)[1], labels


def in_cells(vectors: Floats, cluster: Callable[[Ints], Ints], size: int = CELL_SIZE) -> Ints:
    """Cluster each cell of similar vectors apart. `cluster` is given the cell's row numbers."""
    labels = np.zeros(len(vectors), np.int64)
    for cell in cells(vectors, size) if len(vectors) else ():
        labels[cell] = cell[cluster(cell)]
    return renumber(labels)


def cells(vectors: Floats, size: int, members: Ints | None = None) -> Iterator[Ints]:
    """Halve the set across its widest direction until no part is over `size`."""
    members = np.arange(len(vectors)) if members is None else members
    if len(members) <= size:
        yield members
        return
    for half in np.array_split(np.argsort(_along_widest(vectors, members), kind="stable"), 2):
        yield from cells(vectors, size, members[np.sort(half)])


def _along_widest(vectors: Floats, members: Ints) -> Floats:
    centred = vectors[members]
    centred -= centred.mean(axis=0)
    along = centred[:, np.einsum("nd,nd->d", centred, centred).argmax()]
    for _ in range(POWER_STEPS):
        along = centred @ (np.sign(along) @ centred)
    return along
