"""Trains the speaker network to name the training speakers, with an additive margin."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from binshift.arrays import Floats, Ints
from binshift.embedding.xvector import SpeakerNetwork, network_inputs, pool, unit
from binshift.features.mfcc import dct_matrix
from binshift.neural import network
from binshift.neural.optimiser import Optimiser

_BATCH = 96
_CROP = (41, 91)  # spectra: 0.8 to 1.8 s, for the pieces of a conversation are short
_RIVALS = 1000  # other speakers that a batch is compared with
_CENTRE_RATE = 0.4  # how far a speaker's centre moves towards a vector that it missed


@dataclass(frozen=True)
class NetworkTraining:
    width: int
    depth: int
    pooled: int
    dim: int
    updates: int
    learning_rate: float
    weight_decay: float
    scale: float
    margin: float
    colour: float
    masked: int
    noisy: float
    snr: tuple[float, ...]
    hours: float


def train_network(
    sessions: Sequence[Floats],
    speakers: Ints,
    noise: Floats,
    settings: NetworkTraining,
    rng: np.random.Generator,
) -> Iterator[tuple[float, SpeakerNetwork]]:
    """A session is a speaker's spectra through one channel. Gives each update's loss and model."""
    inputs = 3 * sessions[0].shape[1]
    trunk = network.random_layers(inputs, settings.width, settings.depth, settings.pooled, rng)
    head = network.random_layer(2 * settings.pooled, settings.dim, rng)
    centres = unit(rng.standard_normal((speakers.max() + 1, settings.dim), np.float32))
    optimiser = Optimiser(
        [*trunk, head], settings.updates, settings.learning_rate, settings.weight_decay
    )
    # Speakers with much speech are drawn more often, but not in proportion.
    chances = np.cumsum(np.array([len(session) for session in sessions]) ** 0.6)
    usual_mean = usual_spread = np.float32(0)
    for update in range(settings.updates):
        chosen = np.searchsorted(chances, rng.random(_BATCH) * chances[-1])
        crops = _crops([sessions[n] for n in chosen], int(rng.integers(*_CROP)), rng)
        trace = network.forward(trunk, network_inputs(_augment(crops, noise, settings, rng)))
        pooled = pool(trace.output)
        mean, spread = pooled.mean(axis=0), np.sqrt(pooled.var(axis=0) + 1e-4)
        standard = (pooled - mean) / spread
        vectors = standard @ head[:-1]
        margin = settings.margin * min(1, 2 * optimiser.done)
        loss, error = _classify(vectors, speakers[chosen], centres, settings.scale, margin, rng)
        back = error @ head[:-1].T
        back = (back - back.mean(axis=0) - standard * (back * standard).mean(axis=0)) / spread
        gradients = network.backward(trunk, trace, _unpool(trace.output, pooled, back))
        optimiser.step([*gradients, network.gradient(standard, error)])
        # Outside training there is no batch: the usual mean and spread go into the last layer.
        usual_mean += (mean - usual_mean) / min(update + 1, 50)
        usual_spread += (spread - usual_spread) / min(update + 1, 50)
        weights = head[:-1] / usual_spread[:, None]
        yield loss, SpeakerNetwork([*trunk, np.vstack([weights, -usual_mean @ weights])])


def _crops(sessions: Sequence[Floats], length: int, rng: np.random.Generator) -> Floats:
    rows = np.arange(length)
    starts = rng.integers([max(1, len(session) - len(rows)) for session in sessions])
    crops = [
        s.take(start + rows, 0, mode="wrap") for s, start in zip(sessions, starts, strict=True)
    ]
    return np.array(crops, np.float32)


def _augment(
    crops: Floats, noise: Floats, settings: NetworkTraining, rng: np.random.Generator
) -> Floats:
    """New noise, a new microphone and a hidden band, so that none of them can tell a speaker."""
    count, length, filters = crops.shape
    if noisy := int(count * settings.noisy * (len(noise) > 0)):
        speech, other = (
            np.exp(spectra - spectra.max(axis=(1, 2), keepdims=True))
            for spectra in (crops[:noisy], _crops([noise] * noisy, length, rng))
        )
        ratios = 10 ** (rng.uniform(min(settings.snr), max(settings.snr), noisy) / 10)
        gains = speech.mean(axis=(1, 2)) / other.mean(axis=(1, 2)) / ratios
        crops[:noisy] = np.log(speech + gains[:, None, None].astype(np.float32) * other + 1e-12)
    shapes = dct_matrix(filters, 9)[:, 1:] * np.sqrt(filters / np.arange(1, 9))
    colours = settings.colour * rng.standard_normal((count, 8)) @ shapes.T * rng.random((count, 1))
    crops += colours[:, None].astype(np.float32)
    crops[-count // 16 :, :, -rng.integers(1, 4) :] -= rng.uniform(3, 9)  # a codec's low-pass
    for crop in crops:
        first = rng.integers(filters)
        crop[:, first : first + rng.integers(settings.masked + 1)] = crop[::4].mean()
    return crops


def _classify(
    vectors: Floats,
    speakers: Ints,
    centres: Floats,
    scale: float,
    margin: float,
    rng: np.random.Generator,
) -> tuple[float, Floats]:
    """The loss and its gradient by the vectors. The speakers' centres take their own step here."""
    rivals = np.union1d(speakers, rng.integers(len(centres), size=_RIVALS))
    truth = np.arange(len(speakers)), np.searchsorted(rivals, speakers)
    directions, near = unit(vectors), centres[rivals]
    cosines = directions @ near.T
    cosines[truth] -= margin
    errors = np.exp(scale * (cosines - cosines.max(axis=1, keepdims=True)))
    errors /= errors.sum(axis=1, keepdims=True)
    loss = -float(np.log(errors[truth]).mean())
    errors[truth] -= 1
    centres[rivals] = unit(near - _CENTRE_RATE * (errors.T @ directions))
    back = errors @ near * (scale / len(vectors))
    back -= directions * (back * directions).sum(axis=1, keepdims=True)
    return loss, back / np.linalg.norm(vectors, axis=1, keepdims=True)


def _unpool(outputs: Floats, pooled: Floats, back: Floats) -> Floats:
    """The gradient by the network's outputs, from that by their means and deviations."""
    mean, deviation = np.hsplit(pooled, 2)
    by_mean, by_deviation = np.hsplit(back / outputs.shape[1], 2)
    slope = by_deviation / deviation
    error = outputs * slope[:, None]
    error += (by_mean - slope * mean)[:, None]
    error *= outputs > 0
    return error
