"""A small network on the edges of a graph, with its gradient.

An input layer reads each edge alone. A residual layer then sees three weighted means beside it:
of the edges at its one node, at its other node, and in its whole graph (Battaglia et al., 2018).
A linear layer gives the output. Many graphs may lie end to end.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from binshift.clustering.labels import sum_by_label
from binshift.core.arrays import Floats, Ints
from binshift.neural import network

MEANS = 3


class Edges(NamedTuple):
    groups: Ints  # (edges, MEANS): the two nodes and the graph, all numbered together
    weights: Floats  # the edge's share in each of those means


def edges_between(a: Ints, b: Ints, sizes: Floats) -> Edges:
    """One graph. At a node an edge weighs as its other node's size, and in the graph as both."""
    groups = np.column_stack([a, b, np.full(len(a), len(sizes))])
    weights = np.column_stack([sizes[b], sizes[a], sizes[a] * sizes[b]])
    totals = np.bincount(groups.ravel(), weights.ravel())
    return Edges(groups, (weights / totals[groups]).astype(np.float32))


def end_to_end(graphs: Sequence[Edges]) -> Edges:
    starts = np.cumsum([0, *(graph.groups[0, -1] + 1 for graph in graphs[:-1])])
    groups = [graph.groups + start for graph, start in zip(graphs, starts, strict=True)]
    return Edges(np.concatenate(groups), np.concatenate([graph.weights for graph in graphs]))


def random_layers(inputs: int, width: int, depth: int, rng: np.random.Generator) -> list[Floats]:
    shapes = [(inputs, width), *[((1 + MEANS) * width, width)] * depth, (width, 1)]
    return [network.random_layer(*shape, rng) for shape in shapes]


def forward(layers: Sequence[Floats], inputs: Floats, edges: Edges) -> network.Trace:
    hidden = network.affine(inputs, layers[0]).clip(0)
    seen, active = [inputs], [hidden > 0]
    for layer in layers[1:-1]:
        means = _group_sums(hidden[:, None] * edges.weights[..., None], edges)
        seen.append(np.hstack([hidden, means.reshape(len(hidden), -1)]))
        change = network.affine(seen[-1], layer).clip(0)
        active.append(change > 0)
        hidden = hidden + change
    return network.Trace(network.affine(hidden, layers[-1]), [*seen, hidden], active)


def backward(
    layers: Sequence[Floats], trace: network.Trace, edges: Edges, error: Floats
) -> list[Floats]:
    """Each layer's gradient, from the loss's gradient at the output."""
    gradients, back = [network.gradient(trace.seen[-1], error)], error @ layers[-1][:-1].T
    for number in range(len(layers) - 2, 0, -1):
        error = back * trace.active[number]
        gradients.append(network.gradient(trace.seen[number], error))
        parts = (error @ layers[number][:-1].T).reshape(len(back), 1 + MEANS, -1)
        back += parts[:, 0] + (_group_sums(parts[:, 1:], edges) * edges.weights[..., None]).sum(1)
    return [network.gradient(trace.seen[0], back * trace.active[0]), *gradients[::-1]]


def _group_sums(values: Floats, edges: Edges) -> Floats:
    """For (edges, MEANS, width): in place of each row, the sum of its group's rows."""
    return sum_by_label(values.reshape(-1, values.shape[2]), edges.groups.ravel())[edges.groups]
