"""Trains the x-vector network to classify speakers, with an additive margin (AM) softmax.

The logit of speaker j is scale · (cos θ_j − margin · [j is right]). Crops are far shorter than the
subsegments that it will embed: it must find the speaker in every phone, and a batch of the same
cost holds more speakers.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from binshift.core.arrays import Floats, Ints, unit
from binshift.embedding.equalisation import EQUALISED_CEPSTRA
from binshift.embedding.xvector import SpeakerNetwork, network_inputs, pool
from binshift.features.mfcc import dct_matrix
from binshift.neural import network, spectral
from binshift.training.optimiser import Optimiser
from binshift.training.simulation.spectra import add_echo, random_colours

_BATCH = 256
_CROP = (15, 33)  # spectra: 0.3 to 0.65 s
_NEGATIVES = 1000  # other speakers in the sampled softmax
_CENTRE_RATE = 0.4  # how far a speaker's centre moves towards a vector that it missed


@dataclass(frozen=True)
class NetworkTraining:
    """conf/speaker_network.conf explains these."""

    channels: tuple[int, ...]
    width: int
    depth: int
    pooled: int
    dim: int
    updates: int
    learning_rate: float
    weight_decay: float
    scale: float
    margin: float
    equalised: float
    band_limited: float
    colour: float
    masked: int
    echoing: float
    noisy: float
    snr: tuple[float, ...]
    hours: float

    def __post_init__(self) -> None:
        if len(self.channels) != 2:
            raise ValueError("--channels takes two numbers")


def train_network(
    voices: Sequence[Floats], noise: Floats, settings: NetworkTraining, rng: np.random.Generator
) -> Iterator[tuple[float, SpeakerNetwork]]:
    """A voice is all of one speaker's spectra. Gives each update's loss and model."""
    front = spectral.random_layers(settings.channels, rng)
    filters = voices[0].shape[1]
    inputs = spectral.SPECTRA * filters + spectral.num_patterns(front, filters)
    trunk = network.random_layers(inputs, settings.width, settings.depth, settings.pooled, rng)
    head = network.random_layer(2 * settings.pooled, settings.dim, rng)
    centres = unit(rng.standard_normal((len(voices), settings.dim), np.float32))
    optimiser = Optimiser(
        [*front, *trunk, head], settings.updates, settings.learning_rate, settings.weight_decay
    )
    sizes = np.array([len(voice) for voice in voices])
    spectra, starts = np.concatenate(voices), np.cumsum(sizes) - sizes
    chances = np.cumsum(sizes**0.8)  # more speech is drawn more often, but not in proportion
    channels = _channels(voices)
    running_mean, running_spread = np.zeros((2, len(head) - 1), np.float32)
    for update in range(settings.updates):
        speakers = np.searchsorted(chances, rng.random(_BATCH) * chances[-1])
        crops = _crops(spectra, starts[speakers], sizes[speakers], int(rng.integers(*_CROP)), rng)
        equalised = rng.random(_BATCH) < settings.equalised
        crops[equalised] *= np.exp(-channels[speakers[equalised], None])
        crops *= _band_limits(filters, settings.band_limited, rng)[:, None]
        steps = network_inputs(_augment(crops, noise, settings, rng))
        steps = steps.reshape(-1, steps.shape[2])
        patterns = spectral.forward(front, steps, steps)
        trace = network.forward(trunk, patterns.output.reshape(_BATCH, -1, inputs))
        pooled = pool(trace.output)
        mean, spread = pooled.mean(axis=0), np.sqrt(pooled.var(axis=0) + 1e-4)
        standard = (pooled - mean) / spread
        margin = settings.margin * min(1, 2 * optimiser.done)
        loss, error = _classify(
            standard @ head[:-1], speakers, centres, settings.scale, margin, rng
        )
        back = error @ head[:-1].T
        back = (back - back.mean(axis=0) - standard * (back * standard).mean(axis=0)) / spread
        by_trunk, early = network.backward(trunk, trace, _unpool(trace.output, pooled, back))
        by_front = spectral.backward(front, patterns, trunk[0], early.reshape(-1, settings.width))
        optimiser.step([*by_front, *by_trunk, network.gradient(standard, error)])
        # Batch normalisation's running statistics are folded into the last layer.
        running_mean += (mean - running_mean) / min(update + 1, 50)
        running_spread += (spread - running_spread) / min(update + 1, 50)
        weights = head[:-1] / running_spread[:, None]
        yield loss, SpeakerNetwork([*trunk, np.vstack([weights, -running_mean @ weights])], front)


def _channels(voices: Sequence[Floats]) -> Floats:
    """The smooth part of each voice's long-term spectrum, against the mean of all."""
    means = np.array([voice.mean(axis=0, dtype=np.float32) for voice in voices])
    basis = dct_matrix(means.shape[1], 1 + EQUALISED_CEPSTRA)[:, 1:].astype(np.float32)
    return (means - means.mean(axis=0)) @ basis @ basis.T


def _band_limits(filters: int, share: float, rng: np.random.Generator) -> Floats:
    """Gains for a batch. A share lose their lowest filters and up to a third at the top."""
    low, high, *depths = rng.uniform(
        [-3, 0.68 * filters, 1, 3], [6, filters - 2, 6, 10], (_BATCH, 4)
    ).T[..., None]
    below, above = (low - np.arange(filters)) / 4, (np.arange(filters) - high) / 2
    losses = depths[0] * below.clip(0, 1) + depths[1] * above.clip(0, 1)
    return np.exp(-losses * (rng.random((_BATCH, 1)) < share), dtype=np.float32)


def _crops(
    spectra: Floats, starts: Ints, sizes: Ints, length: int, rng: np.random.Generator
) -> Floats:
    """One crop from each span of the spectra, as powers. Too short a span is repeated."""
    rows = rng.integers(np.maximum(1, sizes - length))[:, None] + np.arange(length)
    crops = spectra.take(starts[:, None] + rows % sizes[:, None], axis=0).astype(np.float32)
    return np.exp(crops - crops.max(axis=(1, 2), keepdims=True))


def _augment(
    powers: Floats, noise: Floats, settings: NetworkTraining, rng: np.random.Generator
) -> Floats:
    """A new room, noise and microphone for each crop, so that none of them can tell a speaker."""
    count, length, filters = powers.shape
    echoing = rng.random(count) < settings.echoing
    powers[echoing] = add_echo(powers[echoing], rng)
    if noisy := int(count * settings.noisy * (len(noise) > 0)):
        other = _crops(noise, np.zeros(noisy, int), np.full(noisy, len(noise)), length, rng)
        ratios = 10 ** (rng.uniform(min(settings.snr), max(settings.snr), noisy) / 10)
        gains = powers[:noisy].mean(axis=(1, 2)) / other.mean(axis=(1, 2)) / ratios
        powers[:noisy] += gains[:, None, None].astype(np.float32) * other
    crops = np.log(powers + np.float32(1e-12))
    colours = random_colours(count, filters, settings.colour, rng)
    crops += (colours * rng.random((count, 1), np.float32))[:, None]
    crops[-count // 16 :, :, -rng.integers(1, 4) :] -= rng.uniform(3, 9)  # a codec's low-pass
    for crop in crops[::2]:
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
    classes = np.union1d(speakers, rng.integers(len(centres), size=_NEGATIVES))
    truth = np.arange(len(speakers)), np.searchsorted(classes, speakers)
    directions, near = unit(vectors), centres[classes]
    cosines = directions @ near.T
    cosines[truth] -= margin
    errors = np.exp(scale * (cosines - cosines.max(axis=1, keepdims=True)))
    errors /= errors.sum(axis=1, keepdims=True)
    loss = -float(np.log(errors[truth]).mean())
    errors[truth] -= 1
    centres[classes] = unit(near - _CENTRE_RATE * (errors.T @ directions))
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
