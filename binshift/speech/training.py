"""Trains a network that says yes or no at each step: the speech detector, and the change judge."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from binshift.arrays import Floats, Ints
from binshift.neural import network
from binshift.neural.optimiser import Optimiser

_STRETCH = 160  # steps; a batch is stretches from many recordings, end to end
_STRETCHES = 12


@dataclass(frozen=True)
class DetectorTraining:
    width: int
    depth: int
    updates: int
    learning_rate: float
    weight_decay: float


def train_detector(
    examples: Callable[[Ints], tuple[Floats, Floats]],
    size: int,
    settings: DetectorTraining,
    rng: np.random.Generator,
) -> Iterator[tuple[float, list[Floats]]]:
    """Lowers the cross-entropy of each target. Gives the loss and the layers after each update.

    `examples` gives the inputs and targets of the chosen steps, of which there are `size`.
    """
    inputs, targets = examples(np.arange(_STRETCH) % size)
    layers = network.random_layers(
        inputs.shape[1], settings.width, settings.depth, targets.shape[1], rng
    )
    optimiser = Optimiser(layers, settings.updates, settings.learning_rate, settings.weight_decay)
    for _ in range(settings.updates):
        starts = rng.integers(size, size=(_STRETCHES, 1))
        inputs, targets = examples((starts + np.arange(_STRETCH)).ravel() % size)
        trace = network.forward(layers, inputs.astype(np.float32))
        error = (network.sigmoid(trace.output) - targets) / len(targets)
        optimiser.step(network.backward(layers, trace, error)[0])
        loss = np.logaddexp(0, trace.output) - targets * trace.output
        yield float(loss.sum()) / len(targets), layers
