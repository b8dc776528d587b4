"""Trains a binary classifier of steps: the VAD, overlap and change detector, change classifier."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from binshift.core.arrays import Floats, Ints
from binshift.neural import network, spectral
from binshift.training.optimiser import Optimiser

_CHUNK = 160  # steps; a batch is chunks from many recordings, end to end
_CHUNKS = 12


@dataclass(frozen=True)
class DetectorTraining:
    width: int
    depth: int
    updates: int
    learning_rate: float
    weight_decay: float
    channels: tuple[int, ...] = ()  # of two layers along frequency
    colour: float = 0.0  # the deviation of a random channel response, in log energy
    warp: float = 0.0  # the deviation of a random frequency scale, in octaves

    def __post_init__(self) -> None:
        if len(self.channels) not in (0, 2):
            raise ValueError("--channels takes two numbers, or none")


class Batch(NamedTuple):
    inputs: Floats
    targets: Floats
    spectra: Floats | None = None  # for the layers along frequency


def train_detector(
    examples: Callable[[Ints], Batch],
    size: int,
    settings: DetectorTraining,
    rng: np.random.Generator,
) -> Iterator[tuple[float, list[Floats]]]:
    """Minimises the binary cross-entropy. Yields the loss and the layers after each update.

    `examples` gives the batch of the chosen steps, of which there are `size`.
    """
    inputs, targets, spectra = examples(np.arange(_CHUNK) % size)
    front, values = [], inputs.shape[1]
    if settings.channels and spectra is not None:
        front = spectral.random_layers(settings.channels, rng)
        values += spectral.num_patterns(front, spectra.shape[1] // spectral.SPECTRA)
    trunk = network.random_layers(values, settings.width, settings.depth, targets.shape[1], rng)
    layers = [*front, *trunk]
    optimiser = Optimiser(layers, settings.updates, settings.learning_rate, settings.weight_decay)
    for _ in range(settings.updates):
        starts = rng.integers(size, size=(_CHUNKS, 1))
        inputs, targets, spectra = examples((starts + np.arange(_CHUNK)).ravel() % size)
        patterns = None
        if front and spectra is not None:
            patterns = spectral.forward(front, spectra, inputs)
        trace = network.forward(trunk, patterns.output if patterns else inputs.astype(np.float32))
        error = (network.sigmoid(trace.output) - targets) / len(targets)
        by_trunk, early = network.backward(trunk, trace, error)
        by_front = spectral.backward(front, patterns, trunk[0], early) if patterns else []
        optimiser.step([*by_front, *by_trunk])
        loss = np.logaddexp(0, trace.output) - targets * trace.output
        yield float(loss.sum()) / len(targets), layers
