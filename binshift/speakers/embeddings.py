"""Speaker embeddings in both bands, so that any two can be compared in the band that both have."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from binshift.clustering.labels import mean_by_label
from binshift.core.arrays import FRAME_RATE, Floats, Ints, Mask, Spans, frames_in, unit
from binshift.embedding.speaker_model import SpeakerModels
from binshift.features.bandwidth import is_narrow
from binshift.recording import Recording

# A pool is clustered in one band. The narrow model serves wide-band audio a little worse; the wide
# one tells calls from the rest better than people from each other. So a few calls decide for all.
NARROW_SHARE = 0.1


class BandEmbeddings(NamedTuple):
    """A row for each subsegment, clip or speaker. The vectors are raw: before the backend."""

    wide: Floats  # of no use where `is_narrow`
    narrow: Floats
    is_narrow: Mask
    seconds: Floats  # of speech

    def part(self, chosen: Ints | Mask) -> BandEmbeddings:
        return BandEmbeddings._make(column[chosen] for column in self)

    def mean(self) -> BandEmbeddings:
        return self.pooled(np.zeros(len(self.seconds), np.int64))

    def pooled(self, labels: Ints) -> BandEmbeddings:
        """The mean of the rows labelled 0, 1... It is wide-band if half of its speech is."""
        seconds = np.bincount(labels, self.seconds).astype(float)
        narrow = np.bincount(labels, self.seconds * self.is_narrow) > seconds / 2
        wide_weights = self.seconds * (narrow[labels] | ~self.is_narrow)
        return BandEmbeddings(
            mean_by_label(self.wide, labels, wide_weights),
            mean_by_label(self.narrow, labels, self.seconds),
            narrow,
            seconds,
        )


def concatenate(parts: Sequence[BandEmbeddings]) -> BandEmbeddings:
    if filled := [part for part in parts if len(part.seconds)]:
        return BandEmbeddings._make(map(np.concatenate, zip(*filled, strict=True)))
    return BandEmbeddings(np.zeros((0, 0)), np.zeros((0, 0)), np.zeros(0, bool), np.zeros(0))


def embed_spans(
    recording: Recording, spans: Spans, speech: Mask, models: SpeakerModels
) -> BandEmbeddings:
    """A row for each span of one speaker, from its frames in `speech`."""
    wide, narrow = (models(band).embedder.embed(recording, spans, speech) for band in (False, True))
    spoken = np.array([max(1, speech[start:end].sum()) for start, end in spans])
    frames = frames_in(spans)  # A wide-band recording may have guests on the telephone.
    is_call = is_narrow(recording.mfcc[frames[speech[frames]]], models(False).front.features)
    return BandEmbeddings(wide, narrow, np.full(len(spans), is_call), spoken / FRAME_RATE)


def common_space(clips: BandEmbeddings, models: SpeakerModels) -> tuple[Floats, Floats, bool]:
    """All the vectors in one band's PLDA space, its psi, and whether it is the narrow one."""
    narrow = bool(clips.is_narrow.mean() >= NARROW_SHARE)
    backend = models(narrow).backend
    return backend.transform(clips.narrow if narrow else clips.wide), backend.plda.psi, narrow


def cosine_vectors(embeddings: BandEmbeddings, models: SpeakerModels) -> Floats:
    """Unit vectors of one length for all audio: both bands side by side, a missing one as zeros."""
    wide = models(False).backend.normalise(embeddings.wide) * ~embeddings.is_narrow[:, None]
    narrow = models(True).backend.normalise(embeddings.narrow)
    return unit(np.hstack([wide, narrow])).astype(np.float32)
