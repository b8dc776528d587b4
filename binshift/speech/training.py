"""Trains the speech detector on labelled conversations."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from binshift.arrays import Floats, Ints
from binshift.neural import network
from binshift.neural.optimiser import Optimiser
from binshift.speech.inputs import STEP_FRAMES, detector_inputs

_STRETCH = 160  # steps; a batch is stretches from many recordings, end to end
_STRETCHES = 12


@dataclass(frozen=True)
class DetectorTraining:
    width: int
    depth: int
    updates: int
    learning_rate: float
    weight_decay: float


def training_set(recordings: Iterable[tuple[Floats, Ints]]) -> tuple[Floats, Floats]:
    """Inputs and targets, from MFCC and the number of people who speak in each frame."""
    inputs, targets = [], []
    for mfcc, speaking in recordings:
        inputs.append(detector_inputs(mfcc).astype(np.float16))
        steps = np.pad(speaking, (0, -len(speaking) % STEP_FRAMES)).reshape(-1, STEP_FRAMES, 1)
        targets.append((steps >= [1, 2]).mean(axis=1, dtype=np.float32))
    return np.concatenate(inputs), np.concatenate(targets)


def train_detector(
    inputs: Floats, targets: Floats, settings: DetectorTraining, rng: np.random.Generator
) -> Iterator[tuple[float, list[Floats]]]:
    """Lowers the cross-entropy of each target. Gives the loss and the layers after each update."""
    layers = network.random_layers(
        inputs.shape[1], settings.width, settings.depth, targets.shape[1], rng
    )
    optimiser = Optimiser(layers, settings.updates, settings.learning_rate, settings.weight_decay)
    for _ in range(settings.updates):
        starts = rng.integers(len(inputs), size=(_STRETCHES, 1))
        steps = (starts + np.arange(_STRETCH)).ravel() % len(inputs)
        trace, wanted = network.forward(layers, inputs[steps].astype(np.float32)), targets[steps]
        error = (network.sigmoid(trace.output) - wanted) / len(steps)
        optimiser.step(network.backward(layers, trace, error))
        loss = np.logaddexp(0, trace.output) - wanted * trace.output
        yield float(loss.sum()) / len(steps), layers
