"""Scores each frame of speech for each speaker, with models fitted to the recording itself.

A speaker's model is the recording's GMM with its means moved towards that speaker's frames (MAP).
The frames being judged are first taken out of the models, or each would vote for its old label.
"""

from dataclasses import dataclass

import numpy as np

from binshift.core.arrays import Floats, Ints, Mask
from binshift.core.jit import kernel
from binshift.embedding.ubm import Ubm

_BLOCK_FRAMES = 1024
_KEPT = 4  # Gaussians a frame


@dataclass(frozen=True)
class Alignment:
    """Frames, and the few Gaussians that explain each."""

    frames: Floats
    gaussians: Ints  # (frames, _KEPT)
    weights: Floats
    means: Floats
    scales: Floats  # 1 / standard deviation


def align(ubm: Ubm, frames: Floats) -> Alignment:
    gaussians = np.zeros((len(frames), _KEPT), np.int32)
    weights = np.zeros((len(frames), _KEPT), np.float32)
    for start in range(0, len(frames), _BLOCK_FRAMES):
        block = slice(start, start + _BLOCK_FRAMES)
        _keep_best(ubm.align(frames[block])[1], gaussians[block], weights[block])
    means, scales = ubm.means.astype(np.float32), (ubm.variances**-0.5).astype(np.float32)
    return Alignment(frames, gaussians, weights, means, scales)


def held_out_scores(
    alignment: Alignment, labels: Ints, wanted: Mask, edges: Ints, relevance: float
) -> Floats:
    """(frames, speakers): each speaker's gain in log-likelihood over the recording's own model.

    The frames between two `edges` are held out together. A label of -1 trains no speaker.
    `wanted` is (blocks, speakers); the others score 0, like a speaker of whom nothing is known.
    """
    a = alignment
    return _held_out_scores(
        a.frames, a.gaussians, a.weights, a.means, a.scales, labels, wanted, edges, relevance
    )


@kernel
def _keep_best(posteriors: Floats, gaussians: Ints, weights: Floats) -> None:
    for t in range(len(posteriors)):
        for c in range(posteriors.shape[1]):
            if posteriors[t, c] > 0.05:
                weakest = 0
                for k in range(1, _KEPT):
                    if weights[t, k] < weights[t, weakest]:
                        weakest = k
                if posteriors[t, c] > weights[t, weakest]:
                    gaussians[t, weakest], weights[t, weakest] = c, posteriors[t, c]


@kernel
def _held_out_scores(
    frames: Floats,
    gaussians: Ints,
    weights: Floats,
    means: Floats,
    scales: Floats,
    labels: Ints,
    wanted: Mask,
    edges: Ints,
    relevance: float,
) -> Floats:
    (components, dim), speakers = means.shape, wanted.shape[1]
    counts = np.zeros((components, speakers + 1), np.float32)  # the last is everyone's
    sums = np.zeros((components, speakers + 1, dim), np.float32)
    scores = np.zeros((len(frames), speakers), np.float32)
    common, residual = np.empty(dim, np.float32), np.empty(dim, np.float32)
    _count(frames, gaussians, weights, means, labels, 0, len(frames), 1, counts, sums)
    for block in range(len(edges) - 1):
        start, end = edges[block], edges[block + 1]
        _count(frames, gaussians, weights, means, labels, start, end, -1, counts, sums)
        rivals = np.flatnonzero(wanted[block])
        for t in range(start, end):
            for k in range(_KEPT):
                c, weight = gaussians[t, k], weights[t, k]
                if weight == 0:
                    continue
                shrink = np.float32(1 / (counts[c, speakers] + relevance))
                for j in range(dim):
                    common[j] = sums[c, speakers, j] * shrink
                    residual[j] = frames[t, j] - means[c, j] - common[j]
                for s in rivals:
                    count, gain = counts[c, s], np.float32(0)
                    shrink = np.float32(1 / (count + relevance))
                    for j in range(dim):
                        shift = (sums[c, s, j] - count * common[j]) * shrink
                        gain += shift * (residual[j] + residual[j] - shift) * scales[c, j] ** 2
                    scores[t, s] += weight * gain / 2
        _count(frames, gaussians, weights, means, labels, start, end, 1, counts, sums)
    return scores


@kernel
def _count(
    frames: Floats,
    gaussians: Ints,
    weights: Floats,
    means: Floats,
    labels: Ints,
    start: int,
    end: int,
    sign: int,
    counts: Floats,
    sums: Floats,
) -> None:
    """Put frames into the statistics, or take them out."""
    for t in range(start, end):
        for k in range(_KEPT):
            c, weight = gaussians[t, k], np.float32(sign) * weights[t, k]
            if weight != 0 and labels[t] >= 0:
                for s in (labels[t], counts.shape[1] - 1):
                    counts[c, s] += weight
                    for j in range(frames.shape[1]):
                        sums[c, s, j] += weight * (frames[t, j] - means[c, j])
