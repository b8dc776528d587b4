"""A small convolutional network over time, with its gradient.

An input layer, then residual layers that each look at the step itself and at one step either side,
ever further away, then a linear output. A layer is a matrix whose last row is its bias. Inputs are
(steps, values), or (sequences, steps, values).
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from binshift.core.arrays import Floats, Ints, Mask
from binshift.core.jit import kernel


class Trace(NamedTuple):
    """A forward pass, with what its gradient needs."""

    output: Floats
    seen: list[Floats]  # each layer's input, at the step itself
    active: list[Mask]  # each hidden layer's units that were above zero


def reach(layer: int) -> int:
    """How many steps to each side a residual layer looks, counting layers from 0."""
    return 2 ** (layer % 5)


def random_layer(inputs: int, outputs: int, rng: np.random.Generator) -> Floats:
    return rng.normal(0, 0.6 / np.sqrt(inputs), (inputs + 1, outputs)).astype(np.float32)


def random_layers(
    inputs: int, width: int, depth: int, outputs: int, rng: np.random.Generator
) -> list[Floats]:
    shapes = [(inputs, width), *[(3 * width, width)] * depth, (width, outputs)]
    return [random_layer(*shape, rng) for shape in shapes]


def logits(layers: Sequence[Floats], inputs: Floats) -> Floats:
    return forward(layers, inputs).output


def sigmoid(x: Floats) -> Floats:
    return 0.5 + 0.5 * np.tanh(0.5 * x)


def log_odds(probabilities: Floats) -> Floats:
    return np.log(probabilities.clip(1e-6) / (1 - probabilities).clip(1e-6))


def forward(layers: Sequence[Floats], inputs: Floats, gaps: Ints | None = None) -> Trace:
    """The steps in `gaps` stay silent, which keeps apart sequences that lie end to end."""
    hidden = affine(inputs, layers[0])
    seen, active, width = [inputs], [hidden > 0], hidden.shape[-1]
    hidden *= active[0]
    sequences = -1, *hidden.shape[-2:]
    for number, layer in enumerate(layers[1:-1]):
        if gaps is not None:
            hidden[gaps] = 0
        seen.append(hidden)
        parts = hidden.reshape(-1, width) @ layer[:-1].reshape(3, width, width)
        before = hidden.reshape(sequences)
        after, above = np.empty_like(before), np.empty(before.shape, bool)
        _add_residual(before, parts.reshape(3, *sequences), layer[-1], reach(number), after, above)
        hidden = after.reshape(hidden.shape)
        active.append(above.reshape(hidden.shape))
    return Trace(affine(hidden, layers[-1]), [*seen, hidden], active)


def backward(layers: Sequence[Floats], trace: Trace, error: Floats) -> tuple[list[Floats], Floats]:
    """From the loss's gradient at the output: each layer's, and that at the first one's output."""
    gradients = [gradient(trace.seen[-1], error)]
    back = product(error, layers[-1][:-1].T)
    for number in range(len(layers) - 2, 0, -1):
        error, shift = back * trace.active[number], reach(number - 1)
        gradients.append(gradient(_with_neighbours(trace.seen[number], shift), error))
        earlier, same, later = np.split(product(error, layers[number][:-1].T), 3, axis=-1)
        back += same
        back[..., :-shift, :] += earlier[..., shift:, :]
        back[..., shift:, :] += later[..., :-shift, :]
    back *= trace.active[0]
    return [gradient(trace.seen[0], back), *gradients[::-1]], back


def affine(x: Floats, layer: Floats) -> Floats:
    result = product(x, layer[:-1])
    result += layer[-1]
    return result


def gradient(x: Floats, error: Floats) -> Floats:
    """Of `affine`, by its layer."""
    rows = error.reshape(-1, error.shape[-1])
    return np.vstack([x.reshape(len(rows), -1).T @ rows, np.ones(len(rows), rows.dtype) @ rows])


def product(x: Floats, matrix: Floats) -> Floats:
    """As one large product: numpy would make a small one for each sequence."""
    return (x.reshape(-1, len(matrix)) @ matrix).reshape(*x.shape[:-1], matrix.shape[1])


def _with_neighbours(hidden: Floats, shift: int) -> Floats:
    joined = np.empty((*hidden.shape[:-1], 3, hidden.shape[-1]), hidden.dtype)
    joined[..., :shift, 0, :] = joined[..., -shift:, 2, :] = 0
    joined[..., shift:, 0, :] = hidden[..., :-shift, :]
    joined[..., 1, :] = hidden
    joined[..., :-shift, 2, :] = hidden[..., shift:, :]
    return joined.reshape(*hidden.shape[:-1], -1)


@kernel
def _add_residual(
    hidden: Floats, parts: Floats, bias: Floats, shift: int, out: Floats, active: Mask
) -> None:
    """`parts` are what each step gives to the one `shift` later, to itself, and to one earlier."""
    sequences, steps, width = hidden.shape
    for s in range(sequences):
        for t in range(steps):
            for j in range(width):
                change = parts[1, s, t, j] + bias[j]
                if t >= shift:
                    change += parts[0, s, t - shift, j]
                if t + shift < steps:
                    change += parts[2, s, t + shift, j]
                active[s, t, j] = change > 0
                out[s, t, j] = hidden[s, t, j] + (change if change > 0 else np.float32(0))
