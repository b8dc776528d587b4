"""From raw embeddings to PLDA's space: x = C·T·w / |C·T·w|, with PCA T and whitening C."""

from dataclasses import dataclass
from itertools import islice

import numpy as np
from numpy.typing import ArrayLike

from binshift.arrays import Floats, unit
from binshift.embedding.plda import Plda, plda_iterations
from binshift.errors import BinshiftError


@dataclass(frozen=True)
class BackendSettings:
    dim: int = 150  # principal components kept
    iterations: int = 10
    whitening: bool = True
    floor: float = 0.0  # times the mean variance, added to each: weak directions stay weaker
    shrinkage: float = 0.0  # of W towards a sphere: a network's training speakers vary too little


@dataclass(frozen=True)
class Backends:
    ivector: BackendSettings
    fused: BackendSettings
    ivector_share: float = 0.5  # of the fused embedding's variance

    def __post_init__(self) -> None:
        if not 0 < self.ivector_share < 1:
            raise ValueError("--ivector-share must lie between 0 and 1")


@dataclass(frozen=True, eq=False)
class Backend:
    mean: Floats
    projection: Floats  # C·T, (dim, raw dim)
    plda: Plda

    def normalise(self, raw: Floats) -> Floats:
        """The talk's low-rank vectors, on which the cosine works and PLDA is trained."""
        return _normalise(raw, self.mean, self.projection)

    def transform(self, raw: Floats) -> Floats:
        """Vectors with covariance I within a speaker, and diag(plda.psi) between speakers."""
        return self.plda.project(self.normalise(raw))


def train_backend(
    raw: Floats,
    speakers: ArrayLike,
    settings: BackendSettings = BackendSettings(),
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
    models = plda_iterations(_normalise(raw, mean, projection), numbers, settings.shrinkage)
    return Backend(mean, projection, next(islice(models, settings.iterations, None)))


def _normalise(raw: Floats, mean: Floats, projection: Floats) -> Floats:
    return unit((raw - mean) @ projection.T)
