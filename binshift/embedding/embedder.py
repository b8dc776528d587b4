"""What turns subsegments of a recording into vectors: the interface, and the default kind."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from binshift.core.arrays import Floats, Ints, Mask, Spans, unit
from binshift.core.threads import map_threads
from binshift.embedding.backend import Backend
from binshift.embedding.frames import FrontEnd
from binshift.embedding.ivector import TotalVariability, collect_statistics
from binshift.embedding.ubm import Ubm
from binshift.embedding.xvector import SpeakerNetwork
from binshift.recording import Recording

_BATCH = 128  # subsegments


class Embedder(Protocol):
    def embed(self, recording: Recording, spans: Spans, speech: Mask | None = None) -> Floats:
        """A raw vector for each span, from its speech frames if a mask is given."""
        ...


@dataclass(frozen=True, eq=False)
class Extractors:
    front: FrontEnd
    ubm: Ubm
    variability: TotalVariability
    network: SpeakerNetwork

    def extract(self, subsegments: Sequence[tuple[Floats, Ints]]) -> tuple[Floats, Floats]:
        """The i-vectors and x-vectors of subsegments, each given as MFCC and frame numbers."""
        frames = [
            self.front.frames(mfcc, self.front.sample(spoken)) for mfcc, spoken in subsegments
        ]
        ivectors = self.variability.ivectors(collect_statistics(self.ubm, frames))
        return ivectors, self.network.embed(
            [self.front.spectra(*subsegment) for subsegment in subsegments]
        )


@dataclass(frozen=True, eq=False)
class FusedEmbedder:
    extractors: Extractors
    ivector_backend: Backend

    def embed(self, recording: Recording, spans: Spans, speech: Mask | None = None) -> Floats:
        mfcc, extractors = recording.mfcc, self.extractors

        def embed_batch(batch: Spans) -> Floats:
            halves = extractors.extract([(mfcc, spoken_frames(a, b, speech)) for a, b in batch])
            return fuse(*halves, self.ivector_backend)

        spans = spans.clip(0, len(mfcc))
        batches = (spans[first : first + _BATCH] for first in range(0, len(spans), _BATCH))
        none = np.empty((0, len(self.ivector_backend.plda.psi) + extractors.network.dim))
        return np.concatenate([none, *map_threads(embed_batch, batches)], dtype=np.float32)


def spoken_frames(start: int, end: int, speech: Mask | None) -> Ints:
    """A span's speech, or all of it if none is marked."""
    if speech is not None and len(spoken := speech[start:end].nonzero()[0]):
        return start + spoken
    return np.arange(start, end)


def fuse(ivectors: Floats, xvectors: Floats, ivector_backend: Backend) -> Floats:
    """In equal shares. Each PLDA direction of the i-vector is weighted by √(ψ / (1 + ψ))."""
    psi = ivector_backend.plda.psi
    weighted = unit(ivector_backend.transform(ivectors) * np.sqrt(psi / (1 + psi)))
    return concatenate(weighted, xvectors, 0.5)


def concatenate(first: Floats, second: Floats, share: float) -> Floats:
    """[√s·a, √(1 − s)·b]. For unit vectors, the cosine is s·cos(a, a') + (1 − s)·cos(b, b')."""
    return np.hstack([first * share**0.5, second * (1 - share) ** 0.5], dtype=np.float32)
