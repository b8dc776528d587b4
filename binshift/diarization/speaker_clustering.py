"""Groups the pieces of one recording by speaker, and so counts the speakers.

Mean shift forms small, pure clusters. Then, in rounds: the vectors are adapted to the recording,
clusters merge by likelihood, and each piece moves to the speaker who explains it best. A last
step joins the clusters that are one person.
"""

from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np

from binshift.clustering.labels import renumber
from binshift.clustering.overcluster import over_cluster
from binshift.clustering.scores import CosineScore
from binshift.core.arrays import Floats, Ints
from binshift.diarization.joining import join_alike
from binshift.diarization.settings import DiarizationSettings, GroupingSettings
from binshift.diarization.space import Space
from binshift.diarization.subsegments import Subsegments

_WINDOW = 200  # pieces; a long recording is clustered a window at a time, then as a whole
_PRESENT = 10  # of the speakers asked for, those that every window keeps room for


@dataclass(frozen=True)
class SpeakerCount:
    minimum: int = 1
    maximum: int | None = None


class Clustering(NamedTuple):
    labels: Ints
    scores: Floats  # (pieces, speakers): log-likelihoods, a piece left out of its own speaker


class Clusterer(Protocol):
    def __call__(self, subsegments: Subsegments, count: SpeakerCount) -> Ints:
        """A speaker from 0 up for each subsegment, of which there are `count.minimum` or more."""
        ...


@dataclass(frozen=True, eq=False)
class DefaultClusterer:
    settings: GroupingSettings
    between: Floats

    def __call__(self, subsegments: Subsegments, count: SpeakerCount) -> Ints:
        return cluster_subsegments(subsegments, self.settings, count, self.between).labels


def speaker_scores(subsegments: Subsegments, labels: Ints, settings: DiarizationSettings) -> Floats:
    """(subsegments, speakers): log-likelihoods, each subsegment left out of its own speaker."""
    return Space.adapted(subsegments, settings.grouping, labels).log_likelihoods(labels)


def cluster_subsegments(
    pieces: Subsegments,
    settings: GroupingSettings,
    count: SpeakerCount,
    between: Floats | None = None,
) -> Clustering:
    """Speakers are numbered from 0. There must be at least `count.minimum` pieces.

    `between` is the covariance of the training speakers' vectors, for `emphasis`.
    """
    size = len(pieces.seconds)
    windows = np.array_split(np.arange(size), max(1, size // max(_WINDOW, count.minimum)))
    labels: Ints = np.empty(size, np.int64)
    fewest = max(min(count.minimum, _PRESENT), -(-count.minimum // len(windows)))
    for window in windows:
        labels[window] = window[0] + _first_round(pieces.part(window), settings, fewest)
    labels = renumber(labels)
    for _ in range(2):
        space = Space.adapted(pieces, settings, labels)
        labels = space.move(space.merge(labels, settings.threshold, count.minimum), count.minimum)
    # A long recording has more chances to produce a cough that sounds like nobody else.
    least = settings.least_seconds * min(4, np.sqrt(len(windows)))
    labels = space.absorb_small(labels, least, count.minimum)
    labels = join_alike(space, labels, between, count.minimum, count.maximum)
    return Clustering(labels, space.log_likelihoods(labels))


def _first_round(pieces: Subsegments, settings: GroupingSettings, minimum: int) -> Ints:
    space, spare = Space.adapted(pieces, settings), minimum + 2 * (minimum > 1)
    labels = over_cluster(space.vectors, CosineScore(), settings.neighbours)
    if labels.max() < 2 * minimum:
        labels = np.arange(len(labels))
    return space.move(space.merge(labels, settings.threshold + settings.caution, spare), minimum)
