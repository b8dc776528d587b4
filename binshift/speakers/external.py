"""Clustering embeddings that another program made, with its PLDA or with none."""

from dataclasses import replace

import numpy as np

from binshift.clustering.agglomerative import agglomerate
from binshift.clustering.labels import sum_by_label
from binshift.clustering.neighbours import nearest
from binshift.clustering.scores import CosineScore, PldaScore
from binshift.core.arrays import Floats, Ints
from binshift.embedding.plda import Plda, diagonalise
from binshift.speakers.pool import cluster_pool
from binshift.speakers.settings import PoolBandSettings

MAX_DIMENSION = 200  # the strongest directions are kept
GOOD_EVIDENCE = 42.0  # the mean ratio that a good model gives a clip with its own speaker
SAMPLE = 2000
FEWEST_TO_LEARN = 500  # clips; from fewer, no PLDA is guessed
NEAREST_SHARE = 0.45  # one speaker's clips are at least this close, against the nearest ones
LOWEST_COSINE = 0.22
UNSEEN = 0.2  # the share of the variance left for speakers unlike those in the sample
WITHIN_SPREAD = 1.8  # the nearest clip is closer than a typical one of the speaker


def cluster_by_plda(vectors: Floats, plda: Plda, threshold: float | None) -> Ints:
    """With the length normalisation that `ivector-plda-scoring` applies by default."""
    projected = _project(vectors, plda)
    squares = np.einsum("nd,nd,d->n", projected, projected, 1 / (plda.psi + 1), dtype=float)
    projected *= np.sqrt(len(plda.psi) / squares.clip(1e-30))[:, None]
    if threshold is not None:
        return agglomerate(projected, PldaScore(plda.psi), threshold)
    return _cluster_strongest(projected, plda.psi)


def cluster_by_cosine(vectors: Floats, threshold: float | None) -> Ints:
    """Embedders differ in what cosine means one speaker, so nearest neighbours set the scale."""
    score = CosineScore()
    if threshold is not None or len(vectors) < 2:
        return agglomerate(vectors, score, threshold or 0)
    unit = score.prepare(vectors)
    sample = unit[np.random.default_rng(0).permutation(len(unit))[:SAMPLE]]
    closest = float(np.median(nearest(sample, unit, 2)[1][:, 1]))
    threshold = max(LOWEST_COSINE, NEAREST_SHARE * closest)
    if len(unit) < FEWEST_TO_LEARN:
        return agglomerate(unit, score, threshold)
    within = WITHIN_SPREAD * max(1 - closest, 0.1) / unit.shape[1]
    plda = _guess_plda(sample, agglomerate(sample, score, threshold), within)
    return _cluster_strongest(_project(unit, plda), plda.psi)


def _guess_plda(vectors: Floats, labels: Ints, within: float) -> Plda:
    """Speakers lie as these rough clusters do, and their clips scatter alike in all directions."""
    centres = (sum_by_label(vectors, labels) / np.bincount(labels)[:, None])[labels]
    identity = np.eye(vectors.shape[1])
    between = (1 - UNSEEN) * centres.T @ centres / len(centres) + UNSEEN * identity / len(identity)
    return diagonalise(np.zeros(len(between)), between, within * identity)


def _cluster_strongest(vectors: Floats, psi: Floats) -> Ints:
    kept = np.argsort(-psi, kind="stable")[:MAX_DIMENSION]
    # A weak model never gives the large ratios that the thresholds ask of a good one.
    strength, usual = min(1, np.log1p(psi[kept]).sum() / 2 / GOOD_EVIDENCE), PoolBandSettings()
    ratios = "first_threshold", "threshold", "discount"
    settings = replace(usual, **{name: strength * getattr(usual, name) for name in ratios})
    return cluster_pool(vectors[:, kept], psi[kept], settings)


def _project(vectors: Floats, plda: Plda) -> Floats:
    """In single precision, which halves the memory."""
    single = Plda(*(part.astype(np.float32) for part in (plda.mean, plda.transform, plda.psi)))
    return single.project(vectors)
