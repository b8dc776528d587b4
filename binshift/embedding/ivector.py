"""Total variability (Dehak et al., 2011): a subsegment's GMM means are the UBM's plus T·w.

w has a standard normal prior, and its posterior mean is the i-vector. With counts N_c and first
moments f_c, centred and scaled by the UBM, the posterior has precision L = I + Σ N_c T_cᵀT_c and
mean L⁻¹ Tᵀf. Both sums are one matrix product over a batch of subsegments.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from binshift.core.arrays import Floats
from binshift.embedding.ubm import Ubm

_BLOCK_FRAMES = 1024


class Statistics(NamedTuple):
    """Baum-Welch statistics of a batch of subsegments."""

    counts: Floats  # (subsegments, components)
    first: Floats  # (subsegments, components × dim), centred and scaled by the UBM


def collect_statistics(ubm: Ubm, subsegments: Sequence[Floats]) -> Statistics:
    components, dim = ubm.means.shape
    sums = np.zeros((len(subsegments), components, 1 + dim), np.float32)
    for total, frames in zip(sums, subsegments, strict=True):
        for start in range(0, len(frames), _BLOCK_FRAMES):
            moments, posteriors, _ = ubm.align(frames[start : start + _BLOCK_FRAMES])
            total += posteriors.T @ moments[:, : 1 + dim]
    first = sums[:, :, 1:] - sums[:, :, :1] * ubm.means.astype(np.float32)
    first *= (ubm.variances**-0.5).astype(np.float32)
    return Statistics(sums[:, :, 0].copy(), first.reshape(len(subsegments), components * dim))


@dataclass(frozen=True, eq=False)
class TotalVariability:
    matrix: Floats  # T, float32 (components, dim, rank)

    @property
    def rank(self) -> int:
        return self.matrix.shape[2]

    @cached_property
    def _squares(self) -> Floats:
        """Each T_cᵀT_c, packed."""
        return np.array([_pack(block.T @ block) for block in self.matrix])

    def ivectors(self, statistics: Statistics) -> Floats:
        precisions, projections = self.natural_parameters(statistics)
        return np.linalg.solve(unpack(precisions, self.rank), projections[..., None])[..., 0]

    def natural_parameters(self, statistics: Statistics) -> tuple[Floats, Floats]:
        """Each posterior's precision L, packed, and Tᵀf."""
        precisions = statistics.counts @ self._squares
        precisions[:, np.cumsum(np.arange(1, self.rank + 1)) - 1] += 1
        return precisions, statistics.first @ self.matrix.reshape(-1, self.rank)


def unpack(packed: Floats, rank: int) -> Floats:
    """Symmetric matrices from their lower triangles."""
    places = np.zeros((rank, rank), int)
    places[np.tril_indices(rank)] = np.arange(packed.shape[-1])
    return packed.take(np.maximum(places, places.T), axis=-1)


def _pack(symmetric: Floats) -> Floats:
    """The lower triangle, row by row: half the work in every product."""
    return symmetric[np.tri(len(symmetric), dtype=bool)]
