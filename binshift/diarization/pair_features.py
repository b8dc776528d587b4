"""The count model's features for two clusters: their similarity, and how they take turns.

The features are cosines, ratios and counts from the recording itself, so they serve any embedder.
"""

from typing import NamedTuple

import numpy as np

from binshift.clustering.labels import mean_by_label, sum_by_label
from binshift.core.arrays import Floats, Ints
from binshift.diarization.subsegments import Subsegments
from binshift.neural.graph import Edges, edges_between

TRAINED_SECONDS = 60  # about the most that a speaker says in training
TRAINED_CLUSTERS = 12  # more count as so many
NUM_FEATURES = 40
LOG_SECONDS = 0  # the feature that is the smaller cluster's size
_AMPLE_SECONDS = 15  # in training, two clusters that both have more are seldom one person
_PARTNERS = 5  # each cluster is paired with this many, its nearest
_PRIOR_SECONDS = 2  # of the recording's covariance, in each cluster's


class Pairs(NamedTuple):
    smaller: Ints
    larger: Ints
    cosines: Floats
    features: Floats  # (pairs, features)
    edges: Edges  # the pairs as a graph on the clusters


def describe_pairs(subsegments: Subsegments, labels: Ints) -> Pairs:
    """For two clusters or more. Sizes and counts are clipped, so an hour looks like minutes."""
    weights = subsegments.seconds
    seconds, sizes = np.bincount(labels, weights).astype(float), np.bincount(labels)
    products, pooled = _mean_products(subsegments.vectors, weights, labels)
    own, count = products.diagonal(), len(sizes)
    cosines = products / np.sqrt(np.outer(own, own).clip(0.01))
    a, b = _near_pairs(cosines, seconds)
    clarity = np.bincount(labels, weights * subsegments.clarity) / seconds
    within = (1 - own).clip(0.02) / (1 - pooled)
    between = (own[a] + own[b] - 2 * products[a, b]).clip(0.01) / (1 - pooled)
    heard = seconds.clip(0.3, TRAINED_SECONDS)  # or a lecturer would make all others fragments
    columns = [
        *np.log([seconds[a].clip(0.3, _AMPLE_SECONDS), heard[b], between]),
        *(x[n] for x in (1 / sizes, seconds / sizes, own, np.log(within), clarity) for n in (a, b)),
        np.log((heard[a] + heard[b]) / heard.max()).clip(-2),
        *(
            np.log(min(count, TRAINED_CLUSTERS)),
            count == 2,
            np.log(min(seconds.sum(), 150)),
            pooled,
        ),
        products[a, b],
        cosines[a, b].clip(-1, 1.3),
        *_against_other_pairs(cosines, a, b),
        *_turn_taking(subsegments, labels, a, b),
        *_channel_distances(subsegments, labels, a, b),
        *_covariance_distances(subsegments, labels, a, b),
    ]
    features = np.empty((len(columns), len(a)), np.float32)
    for row, column in zip(features, columns, strict=True):
        row[:] = column
    return Pairs(a, b, cosines[a, b], features.T, edges_between(a, b, np.sqrt(heard)))


def _mean_products(vectors: Floats, weights: Floats, labels: Ints) -> tuple[Floats, float]:
    """The mean cosine of two different subsegments, for each two clusters and within all.

    Noise adds nothing to it, so it estimates the product of the clusters' true means. Within a
    small cluster it is drawn towards the pooled value, by a prior worth two squared seconds.
    """
    sums = sum_by_label(vectors, labels, weights)
    totals, squares = np.bincount(labels, weights), np.bincount(labels, weights**2)
    products = (sums @ sums.T).astype(float)
    inside, pairs = products.diagonal() - squares, totals**2 - squares
    pooled = min(((inside / totals).sum() + 0.25) / ((pairs / totals).sum() + 0.5), 0.98)
    products /= np.outer(totals, totals)
    np.fill_diagonal(products, (inside + 2 * pooled) / (pairs + 2))
    return products, pooled


def _near_pairs(cosines: Floats, seconds: Floats) -> tuple[Ints, Ints]:
    near, rank = np.zeros(cosines.shape, bool), np.argsort(np.argsort(seconds, kind="stable"))
    np.put_along_axis(near, np.argsort(-cosines, axis=1)[:, : _PARTNERS + 1], True, axis=1)
    a, b = np.nonzero((near | near.T) & (rank[:, None] < rank))
    return a, b


def _against_other_pairs(cosines: Floats, a: Ints, b: Ints) -> list[Floats | float]:
    """The pair's cosine less each one's best with a third, their mean with the rest, the least."""
    count, pair = len(cosines), cosines[a, b]
    if count == 2:
        return [0.0] * 4
    others = np.sort(cosines[~np.eye(count, dtype=bool)].reshape(count, -1), axis=1)
    third = [np.where(pair >= others[n, -1], others[n, -2], others[n, -1]) for n in (a, b)]
    totals = others.sum(axis=1)
    mean = (totals[a] + totals[b] - 2 * pair) / (2 * count - 4)
    return [pair - other for other in (*third, mean, others[:, 0].min())]


def _channel_distances(subsegments: Subsegments, labels: Ints, a: Ints, b: Ints) -> list[Floats]:
    """How far the long-term spectra differ: in level, in broad shape and in detail.

    Where they differ much, some of the embeddings' distance is due to the microphones.
    """
    spectra, weights = subsegments.spectra, subsegments.seconds
    means, totals = mean_by_label(spectra, labels, weights), np.bincount(labels, weights)
    within = (weights @ (spectra - means[labels]) ** 2 + 1) / (len(labels) - len(means) + 1)
    ratios = (means[a] - means[b]) ** 2 / within
    chance = 1 / totals[a] + 1 / totals[b]
    parts = ratios[:, 0], ratios[:, 1:5].mean(axis=1), ratios[:, 5:].mean(axis=1)
    return [np.log((part - chance).clip(0) + 0.2) for part in parts]


def _covariance_distances(subsegments: Subsegments, labels: Ints, a: Ints, b: Ints) -> list[Floats]:
    """The arithmetic-harmonic sphericity, log(tr(A⁻¹B) tr(B⁻¹A) / d²) (Bimbot and Mathan, 1993).

    Nothing in it is trained, so it parts unfamiliar voices that the embeddings crowd together.
    Beside it stand the difference in scale, and what chance gives for so little speech.
    """
    seconds = np.bincount(labels, subsegments.seconds)
    sums = sum_by_label(subsegments.covariances, labels, subsegments.seconds).astype(float)
    dim = sums.shape[-1]
    scatters = sums + _PRIOR_SECONDS * (sums.sum(axis=0) / seconds.sum() + 1e-3 * np.eye(dim))
    covariances = scatters / (seconds + _PRIOR_SECONDS)[:, None, None, None]
    inverses = np.linalg.inv(covariances)
    there, back = (
        np.log(np.einsum("pkij,pkij->kp", inverses[one], covariances[other]) / dim)
        for one, other in ((a, b), (b, a))
    )
    chance = seconds / (seconds + _PRIOR_SECONDS) ** 2
    chance = (chance[a] + chance[b]).clip(2 / _AMPLE_SECONDS)
    return [*np.log((there + back).clip(1e-3)), *abs(there - back), np.log(chance)]


def _turn_taking(subsegments: Subsegments, labels: Ints, a: Ints, b: Ints) -> list[Floats | float]:
    """The junctions between the two, against those within clusters.

    People take over at a pause or with an audible change. One person's clusters interleave, and
    meet in the middle of a phrase.
    """
    count, sizes = labels.max() + 1, np.bincount(labels)

    def by_pair(values: Floats | None) -> Floats:
        sums = np.bincount(labels[:-1] * count + labels[1:], values, count**2).reshape(count, -1)
        return (sums + sums.T).astype(float)

    touching = (subsegments.joined[1:] >= 0.5).astype(float)
    junctions, touches = by_pair(None), by_pair(touching)
    changes, pauses = by_pair(touching * subsegments.changing[1:].clip(-5, 2)), junctions - touches
    usual_change = (changes.trace() - 10) / (touches.trace() + 4)  # with four smooth ones as prior
    usual_pause = (pauses.trace() + 1) / (junctions.trace() + 5)
    met, ends = junctions[a, b], 2 * sizes[a]
    return [
        (changes[a, b] - usual_change * touches[a, b]) / (touches[a, b] + 1),
        (pauses[a, b] - usual_pause * met) / (met + 1),
        np.log1p(touches[a, b].clip(0, 3)),
        *(usual_change, usual_pause),
        *(met / ends, junctions[a, a] / ends, met / (ends - junctions[a, a] + 0.5)),
    ]
