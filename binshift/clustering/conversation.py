"""Groups the pieces of one recording by speaker, and so counts the speakers.

Mean shift forms small, pure clusters. Then, in rounds: the vectors are adapted to the recording,
clusters merge by likelihood, and each piece moves to the speaker who explains it best. A last
step joins the clusters that are one person.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from binshift.arrays import Floats, Ints
from binshift.clustering.joining import join_alike
from binshift.clustering.labels import renumber
from binshift.clustering.overcluster import over_cluster
from binshift.clustering.scores import CosineScore
from binshift.clustering.settings import GroupingSettings
from binshift.clustering.space import Pieces, Space

_WINDOW = 200  # pieces; a long recording is clustered a window at a time, then as a whole
_PRESENT = 10  # of the speakers asked for, those that every window keeps room for


@dataclass(frozen=True)
class SpeakerCount:
    minimum: int = 1
    maximum: int | None = None


class Grouping(NamedTuple):
    labels: Ints
    scores: Floats  # (pieces, speakers): log-likelihoods, a piece left out of its own speaker


def group_pieces(
    pieces: Pieces, settings: GroupingSettings, count: SpeakerCount, between: Floats | None = None
) -> Grouping:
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
    return Grouping(labels, space.log_likelihoods(labels))


def _first_round(pieces: Pieces, settings: GroupingSettings, minimum: int) -> Ints:
    space, spare = Space.adapted(pieces, settings), minimum + 2 * (minimum > 1)
    labels = over_cluster(space.vectors, CosineScore(), settings.neighbours)
    if labels.max() < 2 * minimum:
        labels = np.arange(len(labels))
    return space.move(space.merge(labels, settings.threshold + settings.caution, spare), minimum)
