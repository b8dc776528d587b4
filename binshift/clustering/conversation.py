"""Groups the pieces of one recording by speaker, and so counts the speakers.

Mean shift forms small, pure clusters. Then, in rounds: the vectors are adapted to the recording,
clusters merge by likelihood, and each piece moves to the speaker who explains it best.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from binshift.arrays import Floats, Ints, unit
from binshift.clustering.labels import renumber, sum_by_label
from binshift.clustering.merging import merge_clusters
from binshift.clustering.overcluster import over_cluster
from binshift.clustering.scores import CosineScore
from binshift.clustering.viterbi import viterbi

_WINDOW = 200  # pieces; a long recording is clustered a window at a time, then as a whole
_USUAL_SPREAD = 0.5  # between neighbouring pieces, in the recordings that `noise` describes
_ESTABLISHED = 40.0  # seconds; more speech makes a speaker no more believable
_MOST = 0.75  # of a short clip's speech, in place of that
_PRIOR_WEIGHT = 20.0  # a short recording says little about how its voices vary


@dataclass(frozen=True)
class SpeakerCount:
    minimum: int = 1
    maximum: int | None = None


@dataclass(frozen=True)
class GroupingSettings:
    """Variances are of unit vectors, summed over their dimensions."""

    neighbours: int = 2  # mean shift's k
    centring: float = 0.5  # how much of the recording's mean is room, line and language
    projection: float = 30.0  # how far the directions in which its voices vary are shrunk
    between: float = 0.18  # variance between speakers
    noise: float = 1.1  # variance of a piece of one second
    noise_adaptation: float = 0.5  # 0 keeps `noise`; 1 scales it by the recording's own
    drift: float = 0.033  # variance that no amount of speech averages out: a voice is not constant
    dimension: float = 20.0  # how many independent numbers a vector is worth
    continuity: float = 0.9  # log-odds for the same speaker, where no pause parts two pieces
    threshold: float = 0.0  # the log-odds down to which clusters merge
    caution: float = 7.5  # added to it in the first round, before the vectors are adapted
    emphasis: float = 0.0  # from 0, where likeness is the cosine, to 1, where PLDA weights it
    alike: float = 0.68  # two speakers whose likeness is over this are one
    crowding: float = 0.15  # added to that for each factor e in their number, for chance
    brevity: float = 0.0  # taken off it for each factor e by which one says under 40 s
    least_seconds: float = 3.0  # less than this is no speaker, unless the count demands one

    def __post_init__(self) -> None:
        if min(self.neighbours, self.between, self.noise, self.dimension) <= 0 or self.drift < 0:
            raise ValueError("neighbours, the variances and the dimension must be positive")


class Pieces(NamedTuple):
    """In order of time."""

    vectors: Floats  # of unit length
    seconds: Floats
    joined: Floats  # 1 where a piece follows the one before without a pause, 0 after a long one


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
    for window in windows:
        part = Pieces(*(column[window] for column in pieces))
        labels[window] = window[0] + _first_round(part, settings, count.minimum)
    labels = renumber(labels)
    for _ in range(2):
        space = _Space.adapted(pieces, settings, labels)
        labels = space.move(space.merge(labels, settings.threshold, count), count.minimum)
    # A long recording has more chances to produce a cough that sounds like nobody else.
    least = settings.least_seconds * min(4, np.sqrt(len(windows)))
    labels = space.absorb_small(labels, least, count.minimum)
    metric = np.eye(pieces.vectors.shape[1])
    if between is not None:  # scaled so that a typical voice is as like itself as by the cosine
        metric += settings.emphasis * (between * np.trace(between) / (between**2).sum() - metric)
    labels = _merge_alike(pieces, labels, metric, settings, count.minimum)
    return Grouping(labels, space.log_likelihoods(labels))


def _first_round(pieces: Pieces, settings: GroupingSettings, minimum: int) -> Ints:
    space, spare = _Space.adapted(pieces, settings), SpeakerCount(minimum + 2 * (minimum > 1))
    labels = over_cluster(space.vectors, CosineScore(), settings.neighbours)
    if labels.max() < 2 * minimum:
        labels = np.arange(len(labels))
    return space.move(space.merge(labels, settings.threshold + settings.caution, spare), minimum)


def _merge_alike(
    pieces: Pieces, labels: Ints, metric: Floats, settings: GroupingSettings, minimum: int
) -> Ints:
    """A last look without adaptation, which takes a monologue's voice off and leaves its moods.

    Voices unlike any in training all look alike, but in directions that `metric` counts little.
    """
    established = min(_ESTABLISHED, _MOST * pieces.seconds.sum())
    for count in range(labels.max() + 1, minimum, -1):
        means = unit(sum_by_label(pieces.vectors * pieces.seconds[:, None], labels))
        seconds = np.bincount(labels, pieces.seconds)
        # Noise shortens a cosine, the more the less speech there is.
        means *= np.sqrt(1 + settings.noise / seconds)[:, None]
        # One odd sentence is likelier than a person who says nothing else.
        brevity = np.log(established / np.minimum.outer(seconds, seconds)).clip(0)
        likeness = np.tril(means @ metric @ means.T + settings.brevity * brevity, -1)
        if likeness.max() < settings.alike + settings.crowding * np.log(count / 2):
            break
        a, b = divmod(likeness.argmax(), count)
        labels = renumber(np.where(labels == a, b, labels))
    return labels


@dataclass(frozen=True)
class _Space:
    """The pieces as one recording sees them."""

    pieces: Pieces
    settings: GroupingSettings
    vectors: Floats
    weights: Floats  # the precision of each vector

    @staticmethod
    def adapted(pieces: Pieces, settings: GroupingSettings, labels: Ints | None = None) -> "_Space":
        weights = pieces.seconds / settings.noise
        centre = np.average(pieces.vectors, axis=0, weights=weights)
        if labels is not None:  # of the speakers, not the pieces, or the talkative one would own it
            totals = np.bincount(labels, weights)
            means = sum_by_label(pieces.vectors * weights[:, None], labels) / totals[:, None]
            centre = np.average(means, 0, 1 / (settings.between + settings.drift + 1 / totals))
        vectors = unit(pieces.vectors - settings.centring * centre)
        if labels is not None and settings.projection:
            vectors = _shrink_nuisance(vectors, weights, labels, settings.projection)
        if len(vectors) > 5:  # neighbours mostly share a speaker, so they show the noise
            gaps = (np.diff(vectors, axis=0) ** 2).sum(axis=1)
            spread = np.median(gaps / (1 / pieces.seconds[1:] + 1 / pieces.seconds[:-1]))
            weights = (
                weights / np.clip(spread / _USUAL_SPREAD, 0.25, 4) ** settings.noise_adaptation
            )
        return _Space(pieces, settings, vectors, weights)

    def merge(self, labels: Ints, threshold: float, count: SpeakerCount) -> Ints:
        sums, totals = self._sums(labels)
        links = np.zeros((len(sums), len(sums)))
        np.add.at(links, (labels[:-1], labels[1:]), self._continuity[1:])
        s, most = self.settings, count.maximum or len(sums)
        model = float(s.between), float(s.drift), float(s.dimension)
        owner = merge_clusters(
            sums @ sums.T, totals, links + links.T, model, float(threshold), count.minimum, most
        )
        return renumber(owner[labels])

    def move(self, labels: Ints, minimum: int) -> Ints:
        for _ in range(2):
            moved = renumber(viterbi(self.log_likelihoods(labels), self._continuity))
            labels = moved if moved.max() + 1 >= minimum else labels
        return labels

    def absorb_small(self, labels: Ints, least_seconds: float, minimum: int) -> Ints:
        seconds = np.bincount(labels, self.pieces.seconds)
        keep = seconds >= min(least_seconds, seconds.sum() / 8)  # in a short clip, little is much
        keep[np.argsort(-seconds)[:minimum]] = True
        sums = self._sums(labels)[0]
        nearest = np.flatnonzero(keep)[(sums @ unit(sums[keep]).T).argmax(axis=1)]
        return renumber(np.where(keep[labels], labels, nearest[labels]))

    def log_likelihoods(self, labels: Ints) -> Floats:
        """(pieces, clusters): the density of each vector, given a cluster's other vectors."""
        s, (sums, totals) = self.settings, self._sums(labels)
        own = self.weights[:, None] * (labels[:, None] == np.arange(len(totals)))
        dots, rest = self.vectors @ sums.T, np.maximum(totals - own, 1e-6)
        precision = 1 / (1 / rest + s.drift)
        doubt = 1 / (1 / s.between + precision)
        scale = doubt * precision / rest  # from a cluster's sum to its speaker's posterior mean
        squares = (sums * sums).sum(axis=1) - 2 * own * dots + own**2
        distances = 1 - 2 * scale * (dots - own) + scale**2 * squares
        variances = doubt + s.drift + 1 / self.weights[:, None]
        return -s.dimension / 2 * (distances / variances + np.log(variances))

    @property
    def _continuity(self) -> Floats:
        return self.settings.continuity * self.pieces.joined

    def _sums(self, labels: Ints) -> tuple[Floats, Floats]:
        weighted = self.vectors * self.weights[:, None]
        return sum_by_label(weighted, labels), np.bincount(labels, self.weights).astype(float)


def _shrink_nuisance(vectors: Floats, weights: Floats, labels: Ints, strength: float) -> Floats:
    """Shortens the directions in which pieces leave their clusters: noise, effort, laughter."""
    means = sum_by_label(vectors * weights[:, None], labels) / np.bincount(labels, weights)[:, None]
    strays = (vectors - means[labels]) * np.sqrt(weights / (weights.sum() + _PRIOR_WEIGHT))[:, None]
    factor = np.linalg.cholesky(np.eye(vectors.shape[1]) + strength * strays.T @ strays)
    return np.ascontiguousarray(unit(np.linalg.solve(factor, vectors.T).T))
