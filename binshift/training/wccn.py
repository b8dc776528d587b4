"""Within-class covariance normalisation of subsegments' embeddings, from labelled recordings.

A class is one speaker in one recording, so labels needn't agree between recordings.
"""

from collections.abc import Sequence
from typing import cast

import numpy as np

from binshift.clustering.labels import mean_by_label
from binshift.core.arrays import FRAME_RATE, Floats
from binshift.embedding.equalisation import EqualisedEmbedder
from binshift.model import Model
from binshift.pipeline import Analysis
from binshift.turns import Turns

_PURE = 0.9  # the share of a subsegment's labelled speech that one speaker must have
_FEWEST = 100  # subsegments, for a band to get a matrix
_PRIOR = 300  # subsegments that the identity matrix is worth


def equalised(model: Model, narrow: bool) -> EqualisedEmbedder:
    """The embedder that applies the matrix, in a model as `load_model` gives it."""
    return cast(EqualisedEmbedder, model.speaker_model(narrow).subsegment_embedder)


def band_columns(analysis: Analysis, model: Model) -> dict[bool, slice]:
    """By `narrow`. Callers in a wide-band recording have columns of their own, after the others."""
    dim = len(equalised(model, False).centre)
    bands = np.unique(analysis.subsegments.narrow).tolist()
    return {narrow: slice(n * dim, (n + 1) * dim) for n, narrow in enumerate(bands)}


def residuals(analysis: Analysis, reference: Turns, columns: slice) -> Floats:
    """Each pure subsegment's vector less its speaker's mean, scaled to one second of speech."""
    vectors, seconds = analysis.subsegments.vectors[:, columns], analysis.subsegments.seconds
    starts, ends = analysis.segmentation.subsegments.T / FRAME_RATE
    numbers = {speaker: number for number, speaker in enumerate(reference.speakers)}
    shared = np.zeros((len(vectors), 1 + len(numbers)))
    for start, end, speaker in reference:
        shared[:, numbers[speaker]] += (ends.clip(max=end) - starts.clip(start)).clip(0)
    pure = (shared.max(axis=1) > _PURE * shared.sum(axis=1)) & vectors.any(axis=1)
    speakers = shared.argmax(axis=1)
    pure &= np.bincount(speakers, pure)[speakers] > 1
    if not pure.any():
        return vectors[:0]
    labels = np.unique(speakers[pure], return_inverse=True)[1]
    vectors, seconds = vectors[pure], seconds[pure]
    return (vectors - mean_by_label(vectors, labels, seconds)[labels]) * np.sqrt(seconds)[:, None]


def fit_wccn(parts: Sequence[Floats], strength: float) -> Floats | None:
    """(I + strength · n / (n + prior) · W)^-½, for the covariance W of n residuals.

    W is scaled to a mean eigenvalue of 1. With too few residuals there is no matrix.
    """
    count = sum(map(len, parts))
    if count < _FEWEST:
        return None
    rows = np.vstack(parts)
    values, axes = np.linalg.eigh(rows.T @ rows)
    scaled = values.clip(0) / max(values.mean(), 1e-9) * count / (count + _PRIOR)
    return ((axes / np.sqrt(1 + strength * scaled)) @ axes.T).astype(np.float32)
