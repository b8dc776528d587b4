"""The two ways in which clusters are one speaker: as parts of a session, or as two sessions.

A session is a speaker with one microphone, room and style. Most training speakers have only one, so
PLDA's "speaker" is really a session, and its LLR rejects a second session like an impostor.
Two sessions z, z' of one speaker are still correlated, and those of two speakers are not. A clip
is x = z + noise, so the mean product of clips from two sessions estimates that correlation,

    E[x . x'] / E[z . z],

without bias, whatever the number of clips.
"""

import numpy as np

from binshift.clustering.labels import mean_by_label
from binshift.clustering.linkages import AverageLinkage, LlrLinkage
from binshift.clustering.scores import DotScore
from binshift.core.arrays import Ints, unit
from binshift.speakers.clips import SESSION_VARIANCE, Clips

PRIOR_SPEAKERS = 10  # the training speakers' centre counts as much as this many of the pool's


def same_session(clips: Clips, labels: Ints) -> LlrLinkage:
    """Over the clusters of `labels`, a vector each."""
    return LlrLinkage(clips.means(labels), clips.totals(labels), clips.psi, SESSION_VARIANCE)


def same_speaker(clips: Clips, labels: Ints) -> AverageLinkage:
    """The correlation, less what all the pool's clusters share, such as a language or a room."""
    # Each dimension is standardised, then weighted by the root of its share of signal.
    signal = clips.psi / (1 + clips.psi)
    directions = unit(clips.vectors * np.sqrt(np.sqrt(signal) / (1 + clips.psi)).astype(np.float32))
    means, totals = mean_by_label(directions, labels, clips.weights), clips.totals(labels)
    trust = totals / (totals + 1)
    centre = trust @ means / (trust.sum() + PRIOR_SPEAKERS)
    expected = np.average(signal, weights=np.sqrt(signal))  # E[z . z] of these directions
    return AverageLinkage((means - centre) / np.sqrt(expected), DotScore(), totals)
