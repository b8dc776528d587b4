"""Scores each frame of speech for each speaker, with models fitted to the recording itself.

A speaker's model is the recording's GMM with its means MAP-adapted to that speaker's frames:
μ_c' = (Σ γ_c·x + r·μ_c) / (Σ γ_c + r), with relevance factor r (Reynolds, Quatieri and Dunn, 2000).
The frames being scored are held out of the sums, or each would favour its old label.
"""

from dataclasses import dataclass

import numpy as np

from binshift.clustering.neighbours import largest
from binshift.core.arrays import Floats, Ints, Mask
from binshift.core.jit import kernel
from binshift.embedding.ubm import Ubm

_BLOCK_FRAMES = 1024
_KEPT, _LEAST = 4, 0.05  # Gaussians a frame, and the least posterior


@dataclass(frozen=True)
class Alignment:
    """Frames, and the few Gaussians that explain each."""

    frames: Floats
    gaussians: Ints  # (frames, _KEPT)
    weights: Floats
    means: Floats
    precisions: Floats  # 1 / variance


def align(ubm: Ubm, frames: Floats) -> Alignment:
    gaussians = np.zeros((len(frames), _KEPT), np.int32)
    weights = np.zeros((len(frames), _KEPT), np.float32)
    for start in range(0, len(frames), _BLOCK_FRAMES):
        block = slice(start, start + _BLOCK_FRAMES)
        gaussians[block], weights[block] = largest(ubm.align(frames[block])[1], _KEPT, _LEAST)
    weights *= weights > _LEAST
    means, precisions = ubm.means.astype(np.float32), (1 / ubm.variances).astype(np.float32)
    return Alignment(frames, gaussians, weights, means, precisions)


def held_out_scores(
    alignment: Alignment, labels: Ints, wanted: Mask, edges: Ints, relevance: float
) -> Floats:
    """(frames, speakers): each speaker's gain in log-likelihood over the recording's own model.

    The frames between two `edges` are held out together. A label of -1 trains no speaker.
    `wanted` is (blocks, speakers); the others score 0, like a speaker of whom nothing is known.
    """
    a, speakers = alignment, wanted.shape[1]
    (components, dim), frames = a.means.shape, len(a.frames)
    counts = np.zeros((components, speakers + 1), np.float32)  # the last is everyone's
    sums = np.zeros((components, speakers + 1, dim), np.float32)
    scores = np.zeros((frames, speakers), np.float32)
    model = a.means, a.precisions, np.float32(relevance)
    scratch = np.empty(dim, np.float32), np.empty(dim, np.float32)
    data = a.frames, a.gaussians, a.weights, labels, wanted, edges
    _held_out_scores(*data, *model, counts, sums, *scratch, scores)
    return scores


@kernel
def _held_out_scores(
    frames: Floats,
    gaussians: Ints,
    weights: Floats,
    labels: Ints,
    wanted: Mask,
    edges: Ints,
    means: Floats,
    precisions: Floats,
    relevance: np.float32,
    counts: Floats,
    sums: Floats,
    common: Floats,
    residual: Floats,
    scores: Floats,
) -> None:
    dim, speakers, one = means.shape[1], wanted.shape[1], np.float32(1)
    for block in range(len(edges) - 1):
        start, end = edges[block], edges[block + 1]
        # Count all but this block: add the later ones at first, then trade it for the one before.
        for t in range(edges[block - 1] if block else end, end if block else len(frames)):
            for k in range(_KEPT):
                c, weight = gaussians[t, k], -weights[t, k] if start <= t < end else weights[t, k]
                if weight != 0 and labels[t] >= 0:
                    for s in (labels[t], speakers):
                        counts[c, s] += weight
                        for j in range(dim):
                            sums[c, s, j] += weight * (frames[t, j] - means[c, j])
        for t in range(start, end):
            for k in range(_KEPT):
                c, weight = gaussians[t, k], weights[t, k]
                if weight == 0:
                    continue
                shrink = one / (counts[c, speakers] + relevance)
                for j in range(dim):
                    common[j] = sums[c, speakers, j] * shrink
                    residual[j] = frames[t, j] - means[c, j] - common[j]
                for s in range(speakers):
                    if wanted[block, s]:
                        count, gain = counts[c, s], np.float32(0)
                        shrink = one / (count + relevance)
                        for j in range(dim):
                            shift = (sums[c, s, j] - count * common[j]) * shrink
                            gain += shift * (residual[j] + residual[j] - shift) * precisions[c, j]
                        scores[t, s] += weight * gain / 2
