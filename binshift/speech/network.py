"""A small convolutional network over time, with its gradient, in numpy.

An input layer, then residual layers that each look at the step itself and at one step either side,
ever further away, then one logit for each output. A layer's last row of weights is its bias.
"""

from collections.abc import Sequence

import numpy as np

from binshift.arrays import Floats


def reach(layer: int) -> int:
    """How many steps to each side a residual layer looks, counting layers from 0."""
    return 2 ** (layer % 5)


def random_layers(
    inputs: int, width: int, depth: int, outputs: int, rng: np.random.Generator
) -> list[Floats]:
    shapes = [(inputs, width), *[(3 * width, width)] * depth, (width, outputs)]
    return [
        rng.normal(0, 0.6 / np.sqrt(rows), (rows + 1, columns)).astype(np.float32)
        for rows, columns in shapes
    ]


def logits(layers: Sequence[Floats], inputs: Floats) -> Floats:
    return _forward(layers, inputs)[0]


def sigmoid(x: Floats) -> Floats:
    return 0.5 + 0.5 * np.tanh(0.5 * x)


def loss_and_gradients(
    layers: Sequence[Floats], inputs: Floats, targets: Floats
) -> tuple[float, list[Floats]]:
    """The mean cross-entropy a step, summed over the outputs, and its gradient for each layer."""
    output, seen, active = _forward(layers, inputs)
    loss = float((np.logaddexp(0, output) - targets * output).sum()) / len(inputs)
    error = (sigmoid(output) - targets) / len(inputs)
    gradients = [_gradient(seen[-1], error)]
    back = error @ layers[-1][:-1].T
    for number in range(len(layers) - 2, 0, -1):
        error, shift = back * active[number], reach(number - 1)
        gradients.append(_gradient(seen[number], error))
        earlier, same, later = np.hsplit(error @ layers[number][:-1].T, 3)
        back += same
        back[:-shift] += earlier[shift:]
        back[shift:] += later[:-shift]
    gradients.append(_gradient(inputs, back * active[0]))
    return loss, gradients[::-1]


def _forward(layers: Sequence[Floats], inputs: Floats) -> tuple[Floats, list[Floats], list[Floats]]:
    """The logits; and for the gradient, what each layer saw and which of its units were active."""
    hidden = np.maximum(_affine(inputs, layers[0]), 0)
    seen, active = [inputs], [hidden > 0]
    for number, layer in enumerate(layers[1:-1]):
        shift = reach(number)
        padded = np.pad(hidden, ((shift, shift), (0, 0)))
        seen.append(np.hstack([padded[: -2 * shift], hidden, padded[2 * shift :]]))
        change = np.maximum(_affine(seen[-1], layer), 0)
        active.append(change > 0)
        hidden = hidden + change
    return _affine(hidden, layers[-1]), [*seen, hidden], active


def _affine(x: Floats, layer: Floats) -> Floats:
    return x @ layer[:-1] + layer[-1]


def _gradient(x: Floats, error: Floats) -> Floats:
    return np.vstack([x.T @ error, error.sum(axis=0)])
