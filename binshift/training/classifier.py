"""Trains the change classifier, on rows of features, and the count model, on graphs."""

from collections import deque
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.linalg import block_diag

from binshift.core.arrays import Floats
from binshift.core.seeding import generator
from binshift.neural import graph, network
from binshift.neural.classifier import Classifier
from binshift.training.detector import Batch, DetectorTraining, train_detector
from binshift.training.optimiser import Optimiser

_GRAPHS = 48  # in a batch


class LabelledGraph(NamedTuple):
    """A row for each edge."""

    features: Floats
    targets: Floats
    weights: Floats  # in the loss
    edges: graph.Edges


def train_change_classifier(
    features: Floats, is_change: Floats, settings: DetectorTraining
) -> Classifier:
    """One network, whose inputs are not clipped in training."""
    scaler, rng = _scaler(features), generator("change classifier")
    order = rng.permutation(len(features))
    inputs, targets = (features[order] - scaler.centre) / scaler.scale, is_change[order]
    updates = train_detector(
        lambda rows: Batch(inputs[rows], targets[rows, None]), len(inputs), settings, rng
    )
    return replace(scaler, layers=deque(updates, maxlen=1)[0][1])


def train_edge_classifier(
    graphs: Sequence[LabelledGraph],
    settings: DetectorTraining,
    members: int,
    rng: np.random.Generator,
) -> Classifier:
    """The mean log-odds of `members` networks, which side by side are one wider network."""
    scaler = _scaler(np.concatenate([own.features for own in graphs]))
    graphs = [own._replace(features=scaler.standardise(own.features)) for own in graphs]
    trained = (_edge_layers(graphs, settings, rng) for _ in range(members))
    first, *residual, last = zip(*trained, strict=True)
    output = np.vstack([*(layer[:-1] for layer in last), sum(layer[-1] for layer in last)])
    return replace(scaler, layers=[np.hstack(first), *map(_apart, residual), output / members])


def _scaler(features: Floats) -> Classifier:
    return Classifier(features.mean(axis=0), features.std(axis=0) + 1e-3, [])


def _edge_layers(
    graphs: Sequence[LabelledGraph], settings: DetectorTraining, rng: np.random.Generator
) -> list[Floats]:
    """Minimises the weighted binary cross-entropy."""
    layers = graph.random_layers(graphs[0].features.shape[1], settings.width, settings.depth, rng)
    optimiser = Optimiser(layers, settings.updates, settings.learning_rate, settings.weight_decay)
    for batch in rng.integers(len(graphs), size=(settings.updates, _GRAPHS)):
        *columns, parts = zip(*(graphs[number] for number in batch), strict=True)
        (inputs, targets, weights), edges = map(np.concatenate, columns), graph.end_to_end(parts)
        trace = graph.forward(layers, inputs, edges)
        error = (network.sigmoid(trace.output[:, 0]) - targets) * weights / _GRAPHS
        optimiser.step(graph.backward(layers, trace, edges, error[:, None]))
    return layers


def _apart(layers: Sequence[Floats]) -> Floats:
    """The members' residual layers as one, in which each sees only its own units."""
    parts = zip(*(np.split(layer[:-1], 1 + graph.MEANS) for layer in layers), strict=True)
    return np.vstack([*(block_diag(*own) for own in parts), np.hstack([x[-1] for x in layers])])
