"""Clustering external embeddings, which another program made, with its PLDA or with none."""

import numpy as np

from binshift.clustering.agglomerative import agglomerate
from binshift.clustering.neighbours import nearest
from binshift.clustering.overcluster import find_duplicates
from binshift.clustering.scores import CosineScore, PldaScore
from binshift.core.arrays import Floats, Ints, unit
from binshift.embedding.plda import Plda
from binshift.speakers.pool import cluster_pool
from binshift.speakers.settings import PoolBandSettings

MAX_DIMENSION = 256  # the strongest directions are kept
SAMPLE = 2000  # clips from which the scale and those directions are estimated
DUPLICATE_COSINE = 0.92
WITHIN_SPREAD = 1.3  # a typical clip of a speaker is further than the nearest, by 1 - cosine
WITHIN_RANGE = 0.15, 0.45  # of the variance; bounded, as no two clips may share a speaker


def cluster_by_plda(
    vectors: Floats, plda: Plda, threshold: float | None, num_speakers: int | None = None
) -> Ints:
    """With the length normalisation that `ivector-plda-scoring` applies by default."""
    # Single precision halves the memory.
    mean, transform, psi = (x.astype(np.float32) for x in (plda.mean, plda.transform, plda.psi))
    spread = np.sqrt(psi + 1)
    projected = unit(Plda(mean, transform / spread[:, None], psi).project(vectors))
    projected *= spread * len(psi) ** 0.5
    if threshold is not None:
        return agglomerate(projected, PldaScore(plda.psi), threshold)
    kept = np.argsort(-psi, kind="stable")[:MAX_DIMENSION]
    projected = projected[:, kept]
    return cluster_pool(projected, plda.psi[kept], PoolBandSettings(), None, num_speakers)


def cluster_by_cosine(
    vectors: Floats, threshold: float | None, num_speakers: int | None = None
) -> Ints:
    """Cosine scoring is PLDA with spherical covariances (Peng et al., 2022).

    Embedders differ in what cosine means one speaker, so nearest neighbours set the variances.
    """
    if threshold is not None:
        return agglomerate(vectors, CosineScore(), threshold)
    firsts, copies = find_duplicates(vectors, CosineScore(), DUPLICATE_COSINE)
    if len(firsts) < 2:
        return copies
    points = _strongest_directions(CosineScore().prepare(vectors[firsts]))
    closest = np.median(nearest(_sample(points), points, 2)[1][:, 1])
    within, dimension = np.clip(WITHIN_SPREAD * (1 - closest), *WITHIN_RANGE), points.shape[1]
    points *= np.float32(np.sqrt(dimension / within))
    psi = np.full(dimension, (1 - within) / within, float)
    return cluster_pool(points, psi, PoolBandSettings(), None, num_speakers)[copies]


def _strongest_directions(points: Floats) -> Floats:
    if points.shape[1] <= MAX_DIMENSION:
        return points
    axes = np.linalg.svd(_sample(points), full_matrices=False)[2][:MAX_DIMENSION]
    return np.pad(unit(points @ axes.T), [(0, 0), (0, MAX_DIMENSION - len(axes))])


def _sample(points: Floats) -> Floats:
    return points[np.random.default_rng(0).permutation(len(points))[:SAMPLE]]
