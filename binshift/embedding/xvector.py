"""A small x-vector network (after Snyder et al., 2018), run in numpy.

It reads the filterbank every 40 ms, first along frequency and then along time, pools its outputs'
mean and deviation over a subsegment, and maps them to a direction.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import batched

import numpy as np

from binshift.core.arrays import Floats, Spans, frames_in, lengths, unit
from binshift.core.jit import kernel
from binshift.core.threads import map_threads
from binshift.features.bandwidth import DECIBEL
from binshift.neural import network, spectral

_RANGE = 60 * DECIBEL  # under the loudest value
_SHORTEST, _LONGEST = 9, 6000  # spectra: less is repeated, and two minutes say all there is
_BATCH = 16  # subsegments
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

    def embed(self, subsegments: Iterable[Floats]) -> Floats:
        """A unit vector for each subsegment, from its log filterbank with a row every 20 ms."""
        batches = batched(subsegments, _BATCH, strict=False)
        none = np.empty((0, self.dim), np.float32)
        return unit(np.concatenate([none, *map_threads(self._embed_batch, batches)]))

    def _embed_batch(self, subsegments: Sequence[Floats]) -> Floats:
        """End to end in one pass, since a product with few rows is slow."""
        gap, parts = max(map(network.reach, range(len(self.layers) - 3)), default=0), []
        for spectra in subsegments:
            if len(spectra) < _SHORTEST:
                spectra = np.resize(spectra, (_SHORTEST, spectra.shape[1]))
            inputs = network_inputs(spectra[:_LONGEST])
            parts += [inputs, np.zeros((gap, inputs.shape[1]), np.float32)]
        edges = np.cumsum([0, *map(len, parts)])
        gaps = frames_in(edges[1:].reshape(-1, 2))
        inputs = np.concatenate(parts)
        if self.spectral:
            inputs = spectral.forward(self.spectral, inputs, inputs).output
        outputs = network.forward(self.layers[:-1], inputs, gaps).output
        return network.affine(_pool_spans(outputs, edges[:-1].reshape(-1, 2)), self.layers[-1])


def network_inputs(spectra: Floats) -> Floats:
    """Three spectra side by side, every second one, without the level. May be a batch."""
    values = spectra.reshape(*spectra.shape[:-2], -1)
    values = np.maximum(values, values.max(axis=-1, keepdims=True) - _RANGE)
    values -= values.sum(axis=-1, keepdims=True) / values.shape[-1]
    values *= 1 / 3
    return spectral.side_by_side(values.reshape(spectra.shape))


def pool(outputs: Floats) -> Floats:
    """Statistics pooling: rectifies in place, and gives the means and deviations over time."""
    *batch, steps, width = outputs.shape
    rows = outputs.reshape(-1, width)
    starts = np.arange(0, len(rows), steps)
    return _pool_spans(rows, np.column_stack([starts, starts + steps])).reshape(*batch, -1)


def _pool_spans(rows: Floats, spans: Spans) -> Floats:
    moments = np.zeros((len(spans), 2, rows.shape[1]), rows.dtype)
    _rectify_and_sum(rows, spans, moments)
    moments /= lengths(spans)[:, None, None].astype(rows.dtype)
    moments[:, 1] = np.sqrt(abs(moments[:, 1] - moments[:, 0] ** 2) + _EPSILON)
    return moments.reshape(len(spans), -1)


@kernel
def _rectify_and_sum(rows: Floats, spans: Spans, sums: Floats) -> None:
    for span in range(len(spans)):
        for t in range(spans[span, 0], spans[span, 1]):
            for j in range(rows.shape[1]):
                value = rows[t, j] = rows[t, j] if rows[t, j] > 0 else np.float32(0)
                sums[span, 0, j] += value
                sums[span, 1, j] += value * value
