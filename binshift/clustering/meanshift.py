"""Mean shift, with every option of Salmun, Opher and Lapidot (2016) as a small value.

A point moves to the mean of the data in its window until it rests. Points that come to rest
close together form a cluster.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from binshift.clustering.labels import renumber
from binshift.clustering.neighbours import largest, score_blocks
from binshift.clustering.scores import Score
from binshift.core.arrays import Floats, Ints
from binshift.core.jit import kernel

MAX_STEPS = 20
REST = 0.01  # a point that moves less, in lengths of a typical vector, has converged
MERGE_DISTANCE = 0.3  # modes that are closer, in the same unit, are one


@dataclass(frozen=True)
class FixedBandwidth:
    """The window holds what scores at least `score`: 1 - h for cosine, -h^2 for Euclidean."""

    score: float

    def edges(self, scores: Floats) -> Floats:
        return np.full(len(scores), self.score, np.float32)


@dataclass(frozen=True)
class NearestBandwidth:
    """The window reaches to the k-th nearest vector; at the start, the point itself is one."""

    k: int

    def edges(self, scores: Floats) -> Floats:
        return largest(scores, min(self.k, scores.shape[1]))[1][:, -1].copy()


Bandwidth = FixedBandwidth | NearestBandwidth


class Density:
    """The data, as a landscape whose modes points can climb."""

    def __init__(self, vectors: Floats, score: Score, bandwidth: Bandwidth) -> None:
        self.score, self.bandwidth = score, bandwidth
        self.data = np.ascontiguousarray(score.prepare(vectors))
        self.right = score.right(self.data)

    def climb(self, points: Floats, visits: Ints) -> Floats:
        """Where the points come to rest. `visits` counts the windows that hold each vector."""
        points, moving = points.copy(), np.arange(len(points))
        for _ in range(MAX_STEPS):
            before = points[moving]
            for rows, scores in score_blocks(self.score.left(before), self.right):
                edges = self.bandwidth.edges(scores)
                points[moving[rows]] = _window_means(
                    before[rows], self.data, scores, edges, self.score.weighted, visits
                )
            steps = np.linalg.norm(points[moving] - before, axis=1)
            moving = moving[steps > REST * self.score.scale]
            if not len(moving):
                break
        return points

    def merge(self, modes: Floats, distance: float) -> Ints:
        """Each mode joins the first one within `distance` that heads a cluster."""
        modes, labels = self.score.prepare(modes), np.full(len(modes), -1)
        squares, limit = (modes * modes).sum(axis=1), (distance * self.score.scale) ** 2
        for head in range(len(modes)):
            if labels[head] < 0:
                gaps = squares[head:] - 2 * (modes[head:] @ modes[head]) + squares[head]
                labels[head:][(gaps <= limit) & (labels[head:] < 0)] = labels[head] = head
        return labels


@dataclass(frozen=True)
class FullStarts:
    """Every vector climbs, and belongs to the mode that it reaches."""

    def label(self, density: Density, merge_distance: float) -> Ints:
        modes = density.climb(density.data, np.zeros(len(density.data), np.int64))
        return density.merge(modes, merge_distance)


@dataclass(frozen=True)
class RandomStarts:
    """Only vectors that no window has passed over climb; the windows then vote."""

    seed: int = 0

    def label(self, density: Density, merge_distance: float) -> Ints:
        modes, voters, votes = zip(*self._runs(density), strict=True)
        clusters = density.merge(np.concatenate(modes), merge_distance)
        ballots = np.concatenate(voters) * len(modes) + clusters.repeat([len(v) for v in voters])
        ballots, index = np.unique(ballots, return_inverse=True)
        voter, cluster = np.divmod(ballots, len(modes))
        order = np.lexsort((-np.bincount(index, np.concatenate(votes)), voter))
        return np.asarray(cluster[order][np.unique(voter[order], return_index=True)[1]])

    def _runs(self, density: Density) -> Iterator[tuple[Floats, Ints, Ints]]:
        visited = np.zeros(len(density.data), bool)
        for start in np.random.default_rng(self.seed).permutation(len(visited)):
            if not visited[start]:
                visits = np.zeros(len(visited), np.int64)
                mode = density.climb(density.data[start : start + 1], visits)
                visits[start] = max(visits[start], 1)
                voters = np.flatnonzero(visits)
                visited[voters] = True
                yield mode, voters, visits[voters]


def mean_shift(
    vectors: Floats,
    score: Score,
    bandwidth: Bandwidth,
    starts: FullStarts | RandomStarts = FullStarts(),
    merge_distance: float = MERGE_DISTANCE,
) -> Ints:
    """A cluster for each vector, numbered in order of first appearance. Time grows as N^2."""
    if len(vectors) < 2:
        return np.zeros(len(vectors), np.int64)
    return renumber(starts.label(Density(vectors, score, bandwidth), merge_distance))


def _window_means(
    points: Floats, data: Floats, scores: Floats, edges: Floats, weighted: bool, visits: Ints
) -> Floats:
    """One step. A negative score weighs nothing, and a point with an empty window stays."""
    sums, totals = np.zeros_like(points), np.zeros(len(points), np.float32)
    _sum_windows(data, scores, edges.clip(0) if weighted else edges, weighted, visits, sums, totals)
    return np.divide(sums, totals[:, None], out=points.copy(), where=totals[:, None] > 0)


@kernel
def _sum_windows(
    data: Floats,
    scores: Floats,
    edges: Floats,
    weighted: bool,
    visits: Ints,
    sums: Floats,
    totals: Floats,
) -> None:
    for i in range(len(scores)):
        edge = edges[i]
        for j in range(len(data)):
            if scores[i, j] >= edge:
                weight = scores[i, j] if weighted else np.float32(1)
                totals[i] += weight
                visits[j] += 1
                for d in range(data.shape[1]):
                    sums[i, d] += weight * data[j, d]
