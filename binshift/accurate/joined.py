"""The network's vector beside the default system's, each with its own whitening and PLDA.

They err differently: the network ignores the long-term spectrum, and hears only part of a stretch.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from binshift.arrays import Floats, Mask, Spans
from binshift.embedding.backend import Backend
from binshift.embedding.embedder import Embedder
from binshift.embedding.plda import Plda
from binshift.recording import Recording


@dataclass(frozen=True, eq=False)
class JoinedEmbedder:
    """It serves both bands, so the network runs once even where the band is chosen later."""

    network: Embedder
    network_backends: Sequence[Backend]  # this and the next two: wide, then narrow
    defaults: Sequence[Embedder]
    default_backends: Sequence[Backend]

    def embed(self, recording: Recording, spans: Spans, speech: Mask | None = None) -> Floats:
        heard, blocks = self.network.embed(recording, spans, speech), []
        for band, default in enumerate(self.defaults):
            blocks.append(self.network_backends[band].normalise(heard))
            blocks.append(
                self.default_backends[band].normalise(default.embed(recording, spans, speech))
            )
        return np.hstack(blocks, dtype=np.float32)

    def backend(self, narrow: bool) -> Backend:
        """Picks the band's two blocks, and treats them as independent."""
        first, second = self.network_backends[narrow].plda, self.default_backends[narrow].plda
        split, size = len(first.mean), len(first.mean) + len(second.mean)
        total = sum(len(b.plda.mean) for b in (*self.network_backends, *self.default_backends))
        picking = np.eye(size, total, total - size if narrow else 0)
        transform = np.zeros((size, size))
        transform[:split, :split], transform[split:, split:] = first.transform, second.transform
        mean, psi = np.append(first.mean, second.mean), np.append(first.psi, second.psi)
        order = np.argsort(-psi, kind="stable")
        # Normalising two unit vectors as one divides them by √2.
        plda = Plda(mean / np.sqrt(2), np.sqrt(2) * transform[order], psi[order])
        return Backend(np.zeros(total), picking, plda)
