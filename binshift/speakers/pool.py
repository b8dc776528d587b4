"""The default clusterer for a pool of clips: one setting, however many speakers there are.

Mean shift finds small, pure clusters. Then, in rounds, PLDA is adapted to the pool, clusters are
merged, and clips are moved to the cluster that predicts them best. Last, one person's sittings are
joined.
"""

import numpy as np

from binshift.clustering.overcluster import over_cluster
from binshift.clustering.scores import PldaScore
from binshift.core.arrays import Floats, Ints
from binshift.embedding.plda import diagonalise
from binshift.speakers.contact import join_touching
from binshift.speakers.groups import Clips, merge_groups, reassign
from binshift.speakers.sessions import merge_sessions
from binshift.speakers.settings import PoolBandSettings

START_NEIGHBOURS = 5
START_MERGE_DISTANCE = 0.45
CAUTIOUS_ROUNDS, LATER_ROUNDS = 2, 3
SMALL = 3  # clips
TRAINED_SECONDS = 2.5  # PLDA's unit of variance is that of a clip this long
FADING = 0.8  # the part of that variance that falls as a clip gets longer


def cluster_pool(
    vectors: Floats, psi: Floats, settings: PoolBandSettings, seconds: Floats | None = None
) -> Ints:
    """A speaker for each vector in PLDA's diagonal space, numbered in order of appearance."""
    if len(vectors) < 2:
        return np.zeros(len(vectors), np.int64)
    given = weigh_clips(vectors, psi, seconds)
    labels = over_cluster(given.vectors, PldaScore(psi), START_NEIGHBOURS, START_MERGE_DISTANCE)
    clips, threshold = given, settings.first_threshold
    for number in range(CAUTIOUS_ROUNDS + LATER_ROUNDS):
        if number >= CAUTIOUS_ROUNDS:
            threshold = settings.threshold + settings.discount * np.log(_small_share(labels))
        labels = merge_groups(clips, labels, settings.drift, threshold)
        labels = reassign(clips, labels, settings.drift, threshold)
        if number >= CAUTIOUS_ROUNDS:
            labels = join_touching(clips, labels, settings)
        clips = adapt(given, labels, settings)
    if settings.alike:
        labels = merge_sessions(given, labels, settings)
    return reassign(clips, labels, settings.drift, threshold)


def weigh_clips(vectors: Floats, psi: Floats, seconds: Floats | None) -> Clips:
    """Short clips scatter more, and count for less."""
    relative = np.ones(len(vectors)) if seconds is None else seconds.clip(0.2) / TRAINED_SECONDS
    weights = 1 / (1 - FADING + FADING / relative)
    return Clips(np.ascontiguousarray(vectors, np.float32), weights.astype(np.float32), psi)


def adapt(clips: Clips, labels: Ints, settings: PoolBandSettings) -> Clips:
    """The clips under a PLDA whose within-speaker covariance has learnt from these clusters.

    The between-speaker one stays as trained: learnt too, it would confirm every wrong split.
    """
    sums, weights = clips.totals(labels)
    residuals = (sums / weights[:, None]).astype(np.float32)[labels] - clips.vectors
    residuals *= np.sqrt(clips.weights)[:, None]
    scatter = residuals.T @ residuals + settings.trust * settings.spread * np.eye(len(clips.psi))
    within = scatter / (len(labels) - len(weights) + settings.trust)
    plda = diagonalise(np.zeros(len(within)), np.diag(clips.psi), within)
    return Clips(clips.vectors @ plda.transform.T.astype(np.float32), clips.weights, plda.psi)


def _small_share(labels: Ints) -> float:
    """Where few clips are in small clusters, a stray one is unlikely to be a new speaker."""
    sizes = np.bincount(labels)
    return float(sizes[sizes <= SMALL].sum() + 1) / (len(labels) + 1)
