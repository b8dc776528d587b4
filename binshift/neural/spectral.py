"""Two layers that slide along frequency, with their gradient.

A harmonic or a formant's flank looks the same wherever it lies. Layers that share their weights
along the filterbank learn such patterns from far less speech than a dense one needs.
"""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from binshift.arrays import Floats, Ints
from binshift.neural import network

SPECTRA = 3  # side by side in a step's inputs
_FILTERS, _PLACES = 6, 4  # that the first and the second layer see; both move on by two
_CONTRAST = 4.0  # a patch varies far less than a spectrum does


class Trace(NamedTuple):
    output: Floats  # the inputs, followed by the patterns found in them
    patches: Floats
    first: Floats
    windows: Floats
    second: Floats


def random_layers(channels: Sequence[int], rng: np.random.Generator) -> list[Floats]:
    first = network.random_layer(SPECTRA * _FILTERS, channels[0], rng)
    return [_without_level(first), network.random_layer(_PLACES * channels[0], channels[1], rng)]


def is_first_layer(layer: Floats) -> bool:
    """A dense layer over the spectra has more rows, since a band has more filters than a patch."""
    return len(layer) == SPECTRA * _FILTERS + 1


def num_outputs(layers: Sequence[Floats], filters: int) -> int:
    places = len(_second_places(filters))
    return SPECTRA * filters + (places * layers[1].shape[1] if layers else 0)


def forward(layers: Sequence[Floats], inputs: Floats) -> Trace:
    """`inputs` is (steps, SPECTRA × filters)."""
    filters = inputs.shape[1] // SPECTRA
    patches = np.take(inputs, _first_places(filters), axis=1)
    first = network.rectify(network.affine(patches, _CONTRAST * layers[0]))
    windows = np.take(first, _second_places(filters), axis=1)
    windows = windows.reshape(*windows.shape[:2], -1)
    second = network.rectify(network.affine(windows, layers[1]))
    output = np.hstack([inputs, second.reshape(len(inputs), -1)])
    return Trace(output, patches, first, windows, second)


def backward(
    layers: Sequence[Floats], trace: Trace, following: Floats, error: Floats
) -> list[Floats]:
    """Both gradients, given the `following` layer and the loss's gradient at that one's output."""
    second = error @ following[-1 - trace.second[0].size : -1].T
    second = second.reshape(trace.second.shape)
    second *= trace.second > 0
    steps, count = len(second), len(second[0])
    windows = network.product(second, layers[1][:-1].T).reshape(steps, count, _PLACES, -1)
    first = np.zeros_like(trace.first)
    for place in range(0, _PLACES, 2):  # the windows overlap, but each half tiles the places
        covered = first[:, place : place + 2 * count].reshape(steps, count, 2, -1)
        covered += windows[:, :, place : place + 2]
    first *= trace.first > 0
    by_first = _without_level(_CONTRAST * network.gradient(trace.patches, first))
    return [by_first, network.gradient(trace.windows, second)]


def _without_level(layer: Floats) -> Floats:
    """Weights that sum to zero hear a patch's shape, and not how loud it is."""
    layer[:-1] -= layer[:-1].mean(axis=0)
    return layer


@cache
def _first_places(filters: int) -> Ints:
    patch = (np.arange(_FILTERS)[:, None] + filters * np.arange(SPECTRA)).ravel()
    return np.arange(0, filters - _FILTERS + 1, 2)[:, None] + patch


@cache
def _second_places(filters: int) -> Ints:
    return np.arange(0, len(_first_places(filters)) - _PLACES + 1, 2)[:, None] + np.arange(_PLACES)
