"""Embeddings to compare within one recording: x-vectors, after its channel is equalised.

An unfamiliar room or microphone moves all of a recording's embeddings one way, and together. So
the smooth part of its long-term spectrum is replaced by that of the training speech. This takes
off part of a lone speaker's identity, so these vectors don't compare across recordings.
"""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from binshift.core.arrays import Floats, Mask, Spans, unit
from binshift.embedding.embedder import Extractors, spoken_frames
from binshift.embedding.storage import read_entries
from binshift.errors import BinshiftError
from binshift.recording import Recording

WCCN_FILE = "wccn.ark"
EQUALISED_CEPSTRA = 10  # the higher ones hold the pitch
_SAMPLED_FRAMES = 20_000


@dataclass(frozen=True, eq=False)
class EqualisedEmbedder:
    extractors: Extractors
    centre: Floats  # the training speakers' mean x-vector
    wccn: Floats | None = None  # from stage 9, and then `binshift tune`

    @cached_property
    def neutral(self) -> Floats:
        """The mean MFCC of a channel that needs no equalising."""
        ubm = self.extractors.ubm
        return self._basis @ (ubm.weights @ ubm.means)[: self._basis.shape[1]]

    def embed(
        self,
        recording: Recording,
        spans: Spans,
        speech: Mask | None = None,
        mean: Floats | None = None,
    ) -> Floats:
        """Unit vectors. `mean` is the channel's mean MFCC; by default, that of these spans."""
        mfcc, front, network = recording.mfcc, self.extractors.front, self.extractors.network
        frames = [spoken_frames(a, b, speech) for a, b in spans.clip(0, len(mfcc)).tolist()]
        if mean is None:
            step = 1 + sum(map(len, frames)) // _SAMPLED_FRAMES
            mean = mfcc[np.concatenate([own[::step] for own in frames])].mean(axis=0, dtype=float)
        channel = (self._basis @ ((mean - self.neutral) @ self._basis)).astype(np.float32)
        response = front.spectra(channel[None], np.zeros(1, int))
        spectra = (front.spectra(mfcc, own) - response for own in frames)
        vectors = network.embed(spectra) - self.centre
        return unit(vectors if self.wccn is None else vectors @ self.wccn)

    @cached_property
    def _basis(self) -> Floats:
        """Orthonormal columns: the band's first cepstra from c1, in terms of the stored ones."""
        return self.extractors.front.projection[:, 1 : 1 + EQUALISED_CEPSTRA]


def read_wccn(folder: Path, dim: int) -> Floats | None:
    """A band's matrix, if it has one."""
    if not (path := folder / WCCN_FILE).exists():
        return None
    (matrix,) = read_entries(path, "wccn")
    if matrix.shape != (dim, dim):
        raise BinshiftError(f"{path}: was trained for another network")
    return matrix
