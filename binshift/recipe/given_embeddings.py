"""Diarizing with anyone's embeddings for the subsegments that an earlier run exported."""

from dataclasses import dataclass, replace

import numpy as np

from binshift.core.arrays import Floats, Mask, Spans, unit
from binshift.embedding.speaker_model import SpeakerModel
from binshift.errors import BinshiftError
from binshift.formats.archive import ScpTable
from binshift.model import Model
from binshift.recording import Recording


def subsegment_name(recording: str, start: int, end: int) -> str:
    """With its frames, as Kaldi's diarization recipes name them."""
    return f"{recording}-{start:08d}-{end:08d}"


@dataclass(frozen=True, eq=False)
class _Lookup:
    table: ScpTable
    name: str  # of the recording
    dim: int

    def embed(self, recording: Recording, spans: Spans, speech: Mask | None = None) -> Floats:
        return unit(np.array([self._vector(subsegment_name(self.name, *span)) for span in spans]))

    def _vector(self, key: str) -> Floats:
        if key not in self.table:
            remedy = "embed every line of the `segments` that this model wrote for this set"
            raise BinshiftError(f"{self.table.path}: has no {key}; {remedy}")
        vector = self.table[key].ravel()
        if len(vector) != self.dim or not np.isfinite(vector).all():
            raise BinshiftError(f"{self.table.path}: {key} is not {self.dim} finite numbers")
        return vector


def with_embeddings(model: Model, table: ScpTable, recording: str) -> Model:
    """For one recording. The vectors are compared by cosine."""
    if not table:
        raise BinshiftError(f"{table.path}: lists no embeddings")
    dim = table[next(iter(table))].size

    def speaker_model(narrow: bool) -> SpeakerModel:
        embedder = _Lookup(table, recording, dim)
        return replace(model.speaker_model(narrow), subsegment_embedder=embedder)

    return replace(model, speaker_model=speaker_model)
