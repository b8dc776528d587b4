"""Two layers that slide along frequency, with their gradient.

A harmonic or a formant's flank looks the same wherever it lies. Layers that share their weights
along the filterbank learn such patterns from far less speech than a dense one needs.

Inside, time is the last axis. A patch is then a few rows that lie together, and is never copied.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from binshift.core.arrays import Floats
from binshift.core.jit import kernel
from binshift.neural import network

SPECTRA = 3  # side by side in a step's inputs
_FILTERS, _PLACES = 6, 4  # that the first and the second layer see; both move on by two
_CONTRAST = 4.0  # a patch varies far less than a spectrum does


class Trace(NamedTuple):
    output: Floats  # (steps, values): the inputs, followed by the patterns found
    bands: Floats  # (filters, SPECTRA, steps)
    first: Floats  # (places, channels, steps)
    second: Floats


def random_layers(channels: Sequence[int], rng: np.random.Generator) -> list[Floats]:
    first = network.random_layer(SPECTRA * _FILTERS, channels[0], rng)
    return [_without_level(first), network.random_layer(_PLACES * channels[0], channels[1], rng)]


def split_layers(layers: Sequence[Floats]) -> tuple[list[Floats], list[Floats]]:
    """Those along frequency, if any, and the rest. A dense layer has more rows than a patch."""
    count = 2 if len(layers[0]) == SPECTRA * _FILTERS + 1 else 0
    return list(layers[:count]), list(layers[count:])


def num_patterns(layers: Sequence[Floats], filters: int) -> int:
    return _places(_places(filters, _FILTERS), _PLACES) * layers[1].shape[1] if layers else 0


def side_by_side(spectra: Floats) -> Floats:
    """A step for every second spectrum, with the two that follow it. May be a batch."""
    return np.concatenate(
        [spectra[..., :-2:2, :], spectra[..., 1:-1:2, :], spectra[..., 2::2, :]], -1
    )


def forward(layers: Sequence[Floats], spectra: Floats, inputs: Floats) -> Trace:
    """`spectra` is (steps, SPECTRA × filters). `inputs` are passed on, and may be the same."""
    steps, filters, kept = len(spectra), spectra.shape[1] // SPECTRA, inputs.shape[1]
    bands = np.ascontiguousarray(spectra.reshape(steps, SPECTRA, filters).T)
    output = np.empty((kept + num_patterns(layers, filters), steps), spectra.dtype)
    output[:kept] = inputs.T
    first = _slide(_CONTRAST * layers[0], _windows(bands, _FILTERS))
    second = output[kept:].reshape(-1, layers[1].shape[1], steps)
    return Trace(output.T, bands, first, _slide(layers[1], _windows(first, _PLACES), second))


def backward(
    layers: Sequence[Floats], trace: Trace, following: Floats, error: Floats
) -> list[Floats]:
    """Both gradients, given the `following` layer and the loss's gradient at that one's output."""
    count, channels, steps = trace.second.shape
    second = (following[-1 - count * channels : -1] @ error.T).reshape(trace.second.shape)
    second *= trace.second > 0
    first = np.zeros_like(trace.first)
    for place, errors in enumerate(second):
        covered = first[2 * place : 2 * place + _PLACES]
        covered += (layers[1][:-1] @ errors).reshape(_PLACES, -1, steps)
    first *= trace.first > 0
    by_first = _without_level(_CONTRAST * _gradient(_windows(trace.bands, _FILTERS), first))
    return [by_first, _gradient(_windows(trace.first, _PLACES), second)]


def _places(size: int, window: int) -> int:
    return (size - window) // 2 + 1


def _windows(values: Floats, size: int) -> Floats:
    """A view: (places, size × channels, steps)."""
    _, channels, steps = values.shape
    rows = sliding_window_view(values.reshape(-1, steps), size * channels, axis=0)
    return rows[:: 2 * channels].swapaxes(1, 2)


def _slide(layer: Floats, windows: Floats, out: Floats | None = None) -> Floats:
    out = np.matmul(layer[:-1].T, windows, out=out)
    _add_and_rectify(out, layer[-1])
    return out


def _gradient(windows: Floats, errors: Floats) -> Floats:
    by_bias = errors @ np.ones(errors.shape[2], errors.dtype)
    return np.vstack([(windows @ errors.swapaxes(1, 2)).sum(axis=0), by_bias.sum(axis=0)])


def _without_level(layer: Floats) -> Floats:
    """Weights that sum to zero respond to a patch's shape, and not to its level."""
    layer[:-1] -= layer[:-1].mean(axis=0)
    return layer


@kernel
def _add_and_rectify(values: Floats, bias: Floats) -> None:
    for place in range(len(values)):
        for channel in range(len(bias)):
            shift = bias[channel]
            for t in range(values.shape[2]):
                value = values[place, channel, t] + shift
                values[place, channel, t] = value if value > 0 else np.float32(0)
