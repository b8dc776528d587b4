"""A small x-vector network (after Snyder et al., 2018), run in numpy.

It reads the filterbank every 40 ms, first along frequency and then along time, pools its outputs'
mean and deviation over a subsegment, and maps them to a direction.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from binshift.core.arrays import Floats, frames_in, unit
from binshift.core.jit import kernel
from binshift.features.bandwidth import DECIBEL
from binshift.neural import network, spectral

_RANGE = 60 * DECIBEL  # under the loudest value
_SHORTEST, _LONGEST = 9, 6000  # spectra: less is repeated, and two minutes say all there is
_TOGETHER = 12  # subsegments
_EPSILON = 1e-3


@dataclass(frozen=True, eq=False)
class SpeakerNetwork:
    layers: list[Floats]  # over time; the last one follows the pooling
    spectral: Sequence[Floats] = ()  # along frequency, before those; format 1 has none

    def fits(self, filters: int) -> bool:
        inputs = spectral.SPECTRA * filters + spectral.num_patterns(self.spectral, filters)
        return len(self.layers[0]) - 1 == inputs

    @property
    def dim(self) -> int:
        return self.layers[-1].shape[1]

    def embed(self, subsegments: Sequence[Floats]) -> Floats:
        """A unit vector for each subsegment, from its log filterbank with a row every 20 ms."""
        pooled = np.empty((len(subsegments), len(self.layers[-1]) - 1), np.float32)
        for first in range(0, len(subsegments), _TOGETHER):
            pooled[first : first + _TOGETHER] = self._pooled(subsegments[first : first + _TOGETHER])
        return unit(network.affine(pooled, self.layers[-1]))

    def _pooled(self, subsegments: Sequence[Floats]) -> list[Floats]:
        """Several subsegments in one pass, since a product with few rows is slow."""
        gap, parts = max(map(network.reach, range(len(self.layers) - 3)), default=0), []
        for spectra in subsegments:
            if len(spectra) < _SHORTEST:
                spectra = np.resize(spectra, (_SHORTEST, spectra.shape[1]))
            inputs = network_inputs(spectra[:_LONGEST])
            parts += [inputs, np.zeros((gap, inputs.shape[1]), np.float32)]
        spans = np.cumsum([0, *map(len, parts)])
        gaps = frames_in(spans[1:].reshape(-1, 2))
        inputs = np.concatenate(parts)
        if self.spectral:
            inputs = spectral.forward(self.spectral, inputs, inputs).output
        outputs = network.forward(self.layers[:-1], inputs, gaps).output
        return [pool(outputs[start:end]) for start, end in spans[:-1].reshape(-1, 2)]


def network_inputs(spectra: Floats) -> Floats:
    """Three spectra side by side, every second one, without the level. May be a batch."""
    levelled = _without_level(spectra.reshape(-1, spectra.shape[-2] * spectra.shape[-1]))
    return spectral.side_by_side(levelled.reshape(spectra.shape))


def pool(outputs: Floats) -> Floats:
    """Rectifies the outputs in place, and gives their means and deviations over time."""
    return _pool(outputs.reshape(-1, *outputs.shape[-2:])).reshape(*outputs.shape[:-2], -1)


@kernel
def _without_level(subsegments: Floats) -> Floats:
    result = np.empty_like(subsegments)
    for subsegment in range(len(subsegments)):
        values, out = subsegments[subsegment], result[subsegment]
        loudest, total = values[0], np.float32(0)
        for value in values:
            loudest = max(loudest, value)
        for j in range(len(out)):
            out[j] = max(values[j], loudest - np.float32(_RANGE))
            total += out[j]
        mean = total / np.float32(len(out))
        for j in range(len(out)):
            out[j] = (out[j] - mean) / np.float32(3)
    return result


@kernel
def _pool(outputs: Floats) -> Floats:
    count, steps, width = outputs.shape
    pooled = np.zeros((count, 2, width), outputs.dtype)
    for subsegment in range(count):
        mean, spread = pooled[subsegment, 0], pooled[subsegment, 1]
        for t in range(steps):
            row = outputs[subsegment, t]
            for j in range(width):
                value = row[j] = max(row[j], np.float32(0))
                mean[j] += value
                spread[j] += value * value
        for j in range(width):
            mean[j] /= steps
            spread[j] = np.sqrt(abs(spread[j] / steps - mean[j] ** 2) + _EPSILON)
    return pooled
