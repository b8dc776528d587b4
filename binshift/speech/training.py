"""Trains the speech detector on labelled conversations."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from binshift.arrays import Floats, Ints
from binshift.speech import network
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
    """AdamW with a warm-up and a linear decay. Gives the loss and the layers after each update."""
    layers = network.random_layers(
        inputs.shape[1], settings.width, settings.depth, targets.shape[1], rng
    )
    means, squares = ([np.zeros_like(layer) for layer in layers] for _ in range(2))
    for update in range(1, settings.updates + 1):
        starts = rng.integers(len(inputs), size=(_STRETCHES, 1))
        steps = (starts + np.arange(_STRETCH)).ravel() % len(inputs)
        batch = inputs[steps].astype(np.float32)
        loss, gradients = network.loss_and_gradients(layers, batch, targets[steps])
        done = update / settings.updates
        rate = settings.learning_rate * min(20 * done, 1 - done)
        for layer, gradient, mean, square in zip(layers, gradients, means, squares, strict=True):
            mean += 0.1 * (gradient - mean)
            square += 0.01 * (gradient**2 - square)
            step = mean / (np.sqrt(square / (1 - 0.99**update)) + 1e-8)
            layer -= rate * (step + settings.weight_decay * layer)
        yield loss, layers
