"""What turns stretches of a recording into vectors: the interface, and the i-vector kind."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from binshift.arrays import Floats, Mask, Spans
from binshift.embedding.frames import FrontEnd
from binshift.embedding.ivector import Statistics, TotalVariability, collect_statistics
from binshift.embedding.ubm import Ubm
from binshift.recording import Recording

_BATCH = 128  # pieces


class Embedder(Protocol):
    def embed(self, recording: Recording, spans: Spans, speech: Mask | None = None) -> Floats:
        """A raw vector for each span, from its speech frames if a mask is given."""
        ...


@dataclass(frozen=True, eq=False)
class IvectorEmbedder:
    front: FrontEnd
    ubm: Ubm
    variability: TotalVariability

    def embed(self, recording: Recording, spans: Spans, speech: Mask | None = None) -> Floats:
        vectors = np.empty((len(spans), self.variability.rank), np.float32)
        for first in range(0, len(spans), _BATCH):
            statistics = self.statistics(recording.mfcc, spans[first : first + _BATCH], speech)
            vectors[first : first + _BATCH] = self.variability.ivectors(statistics)
        return vectors

    def statistics(self, mfcc: Floats, spans: Spans, speech: Mask | None = None) -> Statistics:
        pieces = []
        for start, end in spans.clip(0, len(mfcc)):
            frames = np.arange(start, end)
            if speech is not None and speech[start:end].any():
                frames = frames[speech[start:end]]
            pieces.append(self.front.frames(mfcc, self.front.sample(frames)))
        return collect_statistics(self.ubm, pieces)
