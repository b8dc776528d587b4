"""The network's vector beside the default system's, each normalised by its own backend.

They err differently: the network ignores the long-term spectrum, and embeds only part of a span.
"""

import weakref
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from binshift.core.arrays import Floats, Mask, Spans
from binshift.embedding.backend import Backend
from binshift.embedding.embedder import Embedder, concatenate
from binshift.embedding.plda import Plda
from binshift.recording import Recording

Part = tuple[Embedder, Callable[[Floats], Floats]]  # with what takes its vectors to unit length


@dataclass(frozen=True, eq=False)
class JoinedEmbedder:
    """Its vectors have unit length, and their cosine is the weighted mean of the two parts'."""

    parts: tuple[Part, Part]
    first_share: float

    def embed(self, recording: Recording, spans: Spans, speech: Mask | None = None) -> Floats:
        first, second = (
            normalise(e.embed(recording, spans, speech)) for e, normalise in self.parts
        )
        return concatenate(first, second, self.first_share)


def joined_backend(one: Backend, other: Backend, share: float) -> Backend:
    """It treats the parts as independent, so their log-likelihood ratios add."""
    first, second = one.plda, other.plda
    split = len(first.mean)
    scales = concatenate(np.ones(split), np.ones(len(second.mean)), share)
    transform = np.zeros((len(scales), len(scales)))
    transform[:split, :split], transform[split:, split:] = first.transform, second.transform
    mean, psi = np.append(first.mean, second.mean), np.append(first.psi, second.psi)
    order = np.argsort(-psi, kind="stable")
    plda = Plda(mean * scales, transform[order] / scales, psi[order])
    return Backend(np.zeros(len(scales)), np.eye(len(scales)), plda)


class CachedEmbedder:
    """Keeps an embedder's last result, since both bands embed the same spans."""

    def __init__(self, embedder: Embedder) -> None:
        self._embedder = embedder
        self._last: tuple[weakref.ref[Recording], Spans, Mask | None, Floats] | None = None

    def embed(self, recording: Recording, spans: Spans, speech: Mask | None = None) -> Floats:
        last = self._last
        if last and last[0]() is recording and last[1] is spans and last[2] is speech:
            return last[3]
        vectors = self._embedder.embed(recording, spans, speech)
        self._last = weakref.ref(recording), spans, speech, vectors
        return vectors
