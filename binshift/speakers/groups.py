"""Merging and mending clusters by the evidence of all their clips, under the PLDA model.

A group is the weighted sum of its vectors and their total weight. Its mean scatters around its
speaker with variance 1/weight + drift: more clips help, but never remove the difference between
two sittings of one person.
"""

from dataclasses import dataclass

import numpy as np

from binshift.clustering.labels import renumber, sum_by_label
from binshift.clustering.neighbours import nearest
from binshift.clustering.scores import PldaScore
from binshift.core.arrays import Floats, Ints
from binshift.core.jit import kernel

SHORTLIST = 8  # the groups, best by plain PLDA score, that get the exact ratio
_EMPTY = 1e-4  # the weight that rounding may leave in a group without clips


@dataclass(frozen=True, eq=False)
class Clips:
    """Vectors in PLDA's diagonal space; one of weight w has covariance I/w within its speaker."""

    vectors: Floats
    weights: Floats
    psi: Floats

    def totals(self, labels: Ints) -> tuple[Floats, Floats]:
        sums = sum_by_label(self.vectors * self.weights[:, None], labels)
        return sums, np.bincount(labels, self.weights).astype(float)

    def shortlist(self, queries: Floats, means: Floats) -> Ints:
        score = PldaScore(self.psi)
        return nearest(score.left(queries), score.right(means), SHORTLIST)[0]


def merge_groups(
    clips: Clips, labels: Ints, drift: float, threshold: float, sources: Ints | None = None
) -> Ints:
    """Take pairs from the likeliest down, and join those whose ratio still passes the threshold.

    Groups that have a number of `sources` in common stay apart.
    """
    sums, weights = clips.totals(labels)
    means = (sums / weights[:, None]).astype(np.float32)
    others = clips.shortlist(means, means)
    ratios = _pair_ratios(sums, weights, others, clips.psi, drift)
    first, place = np.nonzero(ratios > threshold)
    order = np.argsort(-ratios[first, place], kind="stable")
    head = list(range(len(sums)))
    taken = [{source} for source in (head if sources is None else sources.tolist())]

    def find(group: int) -> int:
        while head[group] != group:
            group = head[group]
        return group

    for pair in zip(first[order].tolist(), others[first, place][order].tolist(), strict=True):
        a, b = sorted(map(find, pair), key=lambda group: -len(taken[group]))
        if not taken[a].isdisjoint(taken[b]):
            continue
        if same_speaker(sums[a], weights[a], sums[b], weights[b], clips.psi, drift) > threshold:
            head[b] = a
            sums[a] += sums[b]
            weights[a] += weights[b]
            taken[a] |= taken[b]
    return renumber(np.array([find(group) for group in range(len(head))])[labels])


def reassign(clips: Clips, labels: Ints, drift: float, threshold: float) -> Ints:
    """Move each clip to the group that predicts it best without it, or to one of its own."""
    sums, weights = clips.totals(labels)
    options = clips.shortlist(clips.vectors, sums / weights[:, None])
    weighted = clips.vectors * clips.weights[:, None]
    labels = labels.copy()
    _sweep(weighted, clips.weights, labels, options, sums, weights, clips.psi, drift, threshold)
    return renumber(labels)


@kernel
def same_speaker(
    sum_a: Floats, weight_a: float, sum_b: Floats, weight_b: float, psi: Floats, drift: float
) -> float:
    """The log-likelihood ratio that two groups have one speaker and not two."""
    noise_a, noise_b = 1 / weight_a + drift, 1 / weight_b + drift
    ratio = 0.0
    for start in range(0, len(psi), 32):  # one logarithm for many dimensions, short of overflow
        narrowing = 1.0
        for d in range(start, min(start + 32, len(psi))):
            a, trust = sum_a[d] / weight_a, psi[d] / (psi[d] + noise_b)
            miss = a - trust * sum_b[d] / weight_b
            alone, given_b = psi[d] + noise_a, trust * noise_b + noise_a
            ratio += a * a / alone - miss * miss / given_b
            narrowing *= alone / given_b
        ratio += np.log(narrowing)
    return ratio / 2


@kernel
def _pair_ratios(sums: Floats, weights: Floats, others: Ints, psi: Floats, drift: float) -> Floats:
    ratios = np.empty(others.shape)
    for a in range(len(others)):
        for place, b in enumerate(others[a]):
            ratios[a, place] = same_speaker(sums[a], weights[a], sums[b], weights[b], psi, drift)
    return ratios


@kernel
def _sweep(
    weighted: Floats,
    clip_weights: Floats,
    labels: Ints,
    options: Ints,
    sums: Floats,
    weights: Floats,
    psi: Floats,
    drift: float,
    threshold: float,
) -> None:
    for i in range(len(labels)):
        clip, weight = weighted[i], float(clip_weights[i])
        _add(sums[labels[i]], clip, -1.0)
        weights[labels[i]] -= weight
        best, chosen = threshold, -1
        for group in options[i]:
            if weights[group] > _EMPTY:
                ratio = same_speaker(clip, weight, sums[group], weights[group], psi, drift)
                ratio += np.log(weights[group])  # a large group is likelier beforehand
                if ratio > best:
                    best, chosen = ratio, group
        if chosen < 0 and weights[labels[i]] <= _EMPTY:
            chosen = labels[i]
        if chosen < 0:
            labels[i] = len(sums) + i  # a new group, which others can join in the next sweep
        else:
            labels[i] = chosen
            _add(sums[chosen], clip, 1.0)
            weights[chosen] += weight


@kernel
def _add(total: Floats, vector: Floats, sign: float) -> None:
    for d in range(len(total)):
        total[d] += sign * vector[d]
