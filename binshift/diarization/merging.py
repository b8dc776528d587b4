"""Merges clusters while one speaker explains two of them better than two speakers do.

The model is PLDA with spheres for covariances: a speaker lies at N(0, between), and the weighted
mean of a cluster with weight w lies at N(speaker, 1/w + drift). All it needs of the vectors is the
clusters' dot products, so a merge costs the same in any dimension.
"""

import numpy as np

from binshift.core.arrays import Floats, Ints
from binshift.core.jit import kernel

_PATIENCE = 40.0  # the weight of a cluster at which its links count half


@kernel
def merge_clusters(
    products: Floats,
    weights: Floats,
    links: Floats,
    model: tuple[float, float, float],
    threshold: float,
    fewest: int,
) -> Ints:
    """For each cluster, the one it ends up in. The three arrays are overwritten.

    `products` are those of the clusters' weighted sums. `links` is what the order of the pieces
    adds to each pair's log-odds. `model` is between, drift and the effective dimension.
    """
    count = len(weights)
    owner, odds = np.arange(count), pair_odds(products, weights, links, model)
    # Each row's best is kept, or every merge would search the whole matrix.
    partner = odds.argmax(axis=1)
    for _ in range(count, fewest, -1):
        a = 0
        for c in range(count):
            if odds[c, partner[c]] > odds[a, partner[a]]:
                a = c
        b = partner[a]
        if odds[a, b] < threshold:
            break
        weights[a] += weights[b]
        for matrix in (products, links):
            for c in range(count):
                matrix[a, c] += matrix[b, c]
            for c in range(count):
                matrix[c, a] += matrix[c, b]
        for c in range(count):
            odds[b, c] = odds[c, b] = -np.inf
            if owner[c] == b:
                owner[c] = a
            if owner[c] == c and c != a:
                odds[max(a, c), min(a, c)] = _log_odds(products, weights, links, a, c, model)
                if partner[c] == a or partner[c] == b:
                    partner[c] = odds[c].argmax()
                elif odds[c, a] > odds[c, partner[c]]:
                    partner[c] = a
        partner[a] = odds[a].argmax()
    return owner


@kernel
def pair_odds(
    products: Floats, weights: Floats, links: Floats, model: tuple[float, float, float]
) -> Floats:
    """The log-odds of each pair under the diagonal, and minus infinity elsewhere."""
    odds = np.full((len(weights), len(weights)), -np.inf)
    for a in range(len(weights)):
        for b in range(a):
            odds[a, b] = _log_odds(products, weights, links, a, b, model)
    return odds


@kernel
def _log_odds(
    products: Floats,
    weights: Floats,
    links: Floats,
    a: int,
    b: int,
    model: tuple[float, float, float],
) -> float:
    between, drift, dimension = model
    precision_a, precision_b = 1 / (1 / weights[a] + drift), 1 / (1 / weights[b] + drift)
    scale_a, scale_b = precision_a / weights[a], precision_b / weights[b]
    own_a, own_b = scale_a**2 * products[a, a], scale_b**2 * products[b, b]
    joint = own_a + own_b + 2 * scale_a * scale_b * products[a, b]
    gain_a, gain_b = 1 + between * precision_a, 1 + between * precision_b
    gain = gain_a + gain_b - 1
    fit = between * (joint / gain - own_a / gain_a - own_b / gain_b)
    # `drift` bounds what voices can prove, so an hour of quick replies must not outweigh them.
    order = links[a, b] / (1 + min(weights[a], weights[b]) / _PATIENCE)
    return dimension / 2 * (fit - np.log(gain / (gain_a * gain_b))) + order
