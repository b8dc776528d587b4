"""A pool's clips under PLDA: their weights, adaptation to the pool, and reassignment."""

from dataclasses import dataclass

import numpy as np

from binshift.clustering.labels import mean_by_label, renumber
from binshift.clustering.linkages import SHORTLIST
from binshift.clustering.llr import llr
from binshift.clustering.neighbours import nearest
from binshift.clustering.scores import PldaScore
from binshift.core.arrays import Floats, Ints
from binshift.core.jit import kernel
from binshift.embedding.plda import diagonalise

TRAINED_SECONDS = 2.5  # PLDA's unit of variance is that of a clip this long
SHORTEST_SECONDS = 0.2
FADING = 0.8  # the part of that variance that falls as a clip gets longer
SESSION_VARIANCE = 0.02  # between parts of one session, however many clips each has
PRIOR_VARIANCE = 0.8  # within a session, against PLDA's within a speaker
PRIOR_CLIPS = 1000  # that variance counts as much as this many of the pool's clips
_EMPTY = 1e-4  # the weight that rounding may leave in a cluster without clips


@dataclass(frozen=True, eq=False)
class Clips:
    """Vectors in PLDA's diagonal space; one of weight w has covariance I/w within its session."""

    vectors: Floats
    weights: Floats
    psi: Floats

    def __getitem__(self, rows: Ints) -> Clips:
        return Clips(self.vectors[rows], self.weights[rows], self.psi)

    def means(self, labels: Ints) -> Floats:
        return mean_by_label(self.vectors, labels, self.weights)

    def totals(self, labels: Ints) -> Floats:
        return np.bincount(labels, self.weights).astype(float)


def clip_weights(seconds: Floats) -> Floats:
    """Short clips scatter more, and count for less."""
    relative = seconds.clip(SHORTEST_SECONDS) / TRAINED_SECONDS
    return (1 / (1 - FADING + FADING / relative)).astype(np.float32)


def adapt(clips: Clips, labels: Ints) -> Clips:
    """The clips under a PLDA whose within-speaker covariance is a MAP estimate from the clusters.

    The between-speaker one stays as trained: estimated too, it would confirm every wrong split.
    """
    residuals = clips.means(labels)[labels] - clips.vectors
    residuals *= np.sqrt(clips.weights)[:, None]
    scatter = residuals.T @ residuals + PRIOR_CLIPS * PRIOR_VARIANCE * np.eye(len(clips.psi))
    within = scatter / (len(labels) - labels.max() - 1 + PRIOR_CLIPS)
    plda = diagonalise(np.zeros(len(within)), np.diag(clips.psi), within)
    return Clips(clips.vectors @ plda.transform.T.astype(np.float32), clips.weights, plda.psi)


def reassign(clips: Clips, labels: Ints, threshold: float) -> Ints:
    """Move each clip to the cluster with the best LLR + log weight, itself left out, as under a
    Chinese-restaurant prior. Where none passes the threshold, it starts a cluster."""
    means, score = clips.means(labels), PldaScore(clips.psi)
    options = nearest(score.left(clips.vectors), score.right(means), SHORTLIST)[0]
    totals, labels = clips.totals(labels), labels.copy()
    arrays = clips.vectors, clips.weights, labels, options, means.astype(float), totals
    _sweep(*arrays, np.array(clips.psi, float), float(threshold))
    return renumber(labels)


@kernel
def _sweep(
    vectors: Floats,
    weights: Floats,
    labels: Ints,
    options: Ints,
    means: Floats,
    totals: Floats,
    psi: Floats,
    threshold: float,
) -> None:
    for i in range(len(labels)):
        clip, weight = vectors[i], float(weights[i])
        _add(means, totals, labels[i], clip, -weight)
        best, chosen = threshold, -1
        for c in options[i]:
            if totals[c] > _EMPTY:
                v_clip, v_mean = 1 / weight + SESSION_VARIANCE, 1 / totals[c] + SESSION_VARIANCE
                score = llr(clip, v_clip, means[c], v_mean, psi) + np.log(totals[c])
                if score > best:
                    best, chosen = score, c
        if chosen < 0 and totals[labels[i]] <= _EMPTY:
            chosen = labels[i]
        if chosen < 0:
            labels[i] = len(means) + i  # a new cluster, which others can join in the next sweep
        else:
            labels[i] = chosen
            _add(means, totals, chosen, clip, weight)


@kernel
def _add(means: Floats, totals: Floats, cluster: int, clip: Floats, weight: float) -> None:
    totals[cluster] += weight
    if totals[cluster] > _EMPTY:
        share, mean = weight / totals[cluster], means[cluster]
        for d in range(len(clip)):
            mean[d] += share * (clip[d] - mean[d])
