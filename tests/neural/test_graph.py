import numpy as np
import pytest

from binshift.neural import graph
from binshift.training.classifier import LabelledGraph, train_edge_classifier
from binshift.training.detector import DetectorTraining


def complete(nodes, rng):
    a, b = np.triu_indices(nodes, 1)
    return graph.edges_between(a, b, rng.uniform(1, 3, nodes))


def test_gradients_equal_finite_differences():
    rng = np.random.default_rng(0)
    layers = [layer.astype(float) for layer in graph.random_layers(3, 4, 2, rng)]
    edges = graph.end_to_end([complete(4, rng), complete(2, rng)])
    inputs, error = rng.normal(size=(7, 3)), rng.normal(size=(7, 1))
    trace = graph.forward(layers, inputs, edges)
    for layer, gradient in zip(layers, graph.backward(layers, trace, edges, error), strict=True):
        step = 1e-7 * rng.normal(size=layer.shape)
        layer += step
        change = ((graph.forward(layers, inputs, edges).output - trace.output) * error).sum()
        layer -= step
        assert change == pytest.approx((gradient * step).sum(), rel=1e-3)


@pytest.mark.parametrize("seed", range(3))
def test_graphs_end_to_end_do_not_see_each_other(seed):
    rng = np.random.default_rng(seed)
    layers, graphs = graph.random_layers(3, 8, 1, rng), [complete(n, rng) for n in (3, 2, 5)]
    inputs = [rng.normal(size=(len(own.groups), 3)) for own in graphs]
    apart = [graph.forward(layers, *own).output for own in zip(inputs, graphs, strict=True)]
    together = graph.forward(layers, np.vstack(inputs), graph.end_to_end(graphs)).output
    np.testing.assert_allclose(together, np.vstack(apart), atol=1e-6)


def test_members_learn_what_only_the_other_edges_tell():
    """An edge is positive if it lies over its graph's level, which no edge shows by itself."""
    rng = np.random.default_rng(0)

    def draw():
        above = rng.permutation(np.arange(6) < 3)
        features = (rng.uniform(-3, 3) + above[:, None]).astype(np.float32)
        return LabelledGraph(features, np.float32(above), np.ones(6, np.float32), complete(4, rng))

    settings = DetectorTraining(16, 1, 150, 0.05, 0.05)
    model = train_edge_classifier([draw() for _ in range(300)], settings, 2, rng)
    tests = [draw() for _ in range(50)]
    right = [(model.on_edges(own.features, own.edges) > 0) == own.targets for own in tests]
    assert np.mean(right) > 0.95
