"""All that tells speakers apart in one band."""

from dataclasses import dataclass
from typing import Protocol

from binshift.embedding.backend import Backend
from binshift.embedding.embedder import Embedder
from binshift.embedding.frames import FrontEnd
from binshift.embedding.ubm import Ubm


@dataclass(frozen=True, eq=False)
class SpeakerModel:
    embedder: Embedder  # raw vectors for the backend, which compare across recordings
    backend: Backend
    subsegment_embedder: Embedder  # unit vectors, which compare within one recording
    front: FrontEnd  # with the UBM, for resegmentation
    ubm: Ubm


class SpeakerModels(Protocol):
    def __call__(self, narrow: bool) -> SpeakerModel:
        """A band's files are read when it is first needed."""
        ...
