"""Trains a backend: PCA, whitening, and two-covariance PLDA by EM."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np
from numpy.typing import ArrayLike

from binshift.clustering.labels import sum_by_label
from binshift.core.arrays import Floats, Ints
from binshift.embedding.backend import Backend, length_normalise
from binshift.embedding.plda import Plda, diagonalise
from binshift.errors import BinshiftError

_RIDGE = 1e-6  # of the total variance; with few vectors W could be singular


@dataclass(frozen=True)
class BackendSettings:
    dim: int  # principal components kept
    iterations: int  # of PLDA's EM
    whitening: bool = True
    floor: float = 0.0  # times the mean variance, added to each: weak directions stay weaker
    shrinkage: float = 0.0  # of W towards a sphere: a network's training speakers vary too little


@dataclass(frozen=True)
class Backends:
    ivector: BackendSettings
    fused: BackendSettings
    ivector_share: float  # of the fused embedding's variance

    def __post_init__(self) -> None:
        if not 0 < self.ivector_share < 1:
            raise ValueError("--ivector-share must lie between 0 and 1")


def train_backend(
    raw: Floats,
    speakers: ArrayLike,
    settings: BackendSettings,
    scales: Floats | None = None,
) -> Backend:
    """`scales` weights the raw dimensions, and becomes part of the projection."""
    names, numbers = np.unique(np.asarray(speakers), return_inverse=True)
    dim = min(settings.dim, raw.shape[1], (len(raw) - len(names)) // 2)
    if len(names) < 2 or dim < 2:
        raise BinshiftError("PLDA needs at least two speakers, with several segments each")
    mean = raw.mean(axis=0, dtype=float)
    scales = np.ones(len(mean)) if scales is None else scales
    variances, axes = np.linalg.eigh(np.cov(raw, rowvar=False) * np.outer(scales, scales))
    if settings.whitening:
        axes = axes / np.sqrt(
            variances.clip(1e-9 * variances[-1]) + settings.floor * variances.mean()
        )
    projection = axes[:, ::-1][:, :dim].T * scales
    models = plda_iterations(length_normalise(raw, mean, projection), numbers, settings.shrinkage)
    return Backend(mean, projection, next(islice(models, settings.iterations, None)))


def plda_iterations(vectors: Floats, speakers: Ints, shrinkage: float = 0) -> Iterator[Plda]:
    """EM, without end. `speakers` numbers the speakers from 0."""
    mean = vectors.mean(axis=0, dtype=float)
    centred, counts = vectors - mean, np.bincount(speakers)[:, None]
    centres = sum_by_label(centred, speakers) / counts
    total = centred.T @ centred
    ridge = _RIDGE * np.trace(total) / len(total) * np.eye(len(total))
    scatter = total - (counts * centres).T @ centres + ridge  # around each speaker's own mean
    between, within = centres.T @ centres / len(centres), scatter / len(vectors)
    while True:
        sphere = np.trace(within) / len(within) * np.eye(len(within))
        yield diagonalise(mean, between, within + shrinkage * (sphere - within))
        plda = diagonalise(mean, between, within)
        # In the diagonal space each speaker's posterior is a product of one-dimensional ones.
        seen, back = centres @ plda.transform.T, np.linalg.inv(plda.transform)
        variance = plda.psi / (1 + counts * plda.psi)
        speaker = counts * variance * seen
        offset = seen - speaker
        spread = speaker.T @ speaker + np.diag(variance.sum(axis=0))
        misfit = (counts * offset).T @ offset + np.diag((counts * variance).sum(axis=0))
        between = back @ spread @ back.T / len(centres)
        within = (scatter + back @ misfit @ back.T) / len(vectors)
