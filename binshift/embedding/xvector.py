"""A small x-vector network (after Snyder et al., 2018), run in numpy.

It reads the filterbank every 40 ms, first along frequency and then along time, pools its outputs'
mean and deviation over a piece, and maps them to a direction.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from binshift.arrays import Floats, frames_in, unit
from binshift.features.bandwidth import DECIBEL
from binshift.neural import network, spectral

_RANGE = 60 * DECIBEL  # under the loudest value
_SHORTEST, _LONGEST = 9, 6000  # spectra: less is repeated, and two minutes say all there is
_TOGETHER = 12  # pieces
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

    def embed(self, pieces: Sequence[Floats]) -> Floats:
        """A unit vector for each piece, from its log filterbank with a row every 20 ms."""
        pooled = np.empty((len(pieces), len(self.layers[-1]) - 1), np.float32)
        for first in range(0, len(pieces), _TOGETHER):
            pooled[first : first + _TOGETHER] = self._pooled(pieces[first : first + _TOGETHER])
        return unit(network.affine(pooled, self.layers[-1]))

    def _pooled(self, pieces: Sequence[Floats]) -> list[Floats]:
        """Several pieces in one pass, since a product with few rows is slow."""
        gap, parts = max(map(network.reach, range(len(self.layers) - 3)), default=0), []
        for spectra in pieces:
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
    spectra = np.maximum(spectra, spectra.max(axis=(-2, -1), keepdims=True) - _RANGE)
    return spectral.side_by_side((spectra - spectra.mean(axis=(-2, -1), keepdims=True)) / 3)


def pool(outputs: Floats) -> Floats:
    """Rectifies the outputs in place, and gives their means and deviations over time."""
    network.rectify(outputs)
    steps = outputs.shape[-2]
    mean = np.ones(steps, outputs.dtype) @ outputs / steps
    square = np.einsum("...tc,...tc->...c", outputs, outputs) / steps
    return np.concatenate([mean, np.sqrt(np.abs(square - mean**2) + _EPSILON)], axis=-1)
