"""A recording's pieces, adapted to that recording, and the steps that regroup them."""

from dataclasses import dataclass

import numpy as np

from binshift.clustering.labels import renumber, sum_by_label
from binshift.clustering.viterbi import viterbi
from binshift.core.arrays import Floats, Ints, unit
from binshift.diarization.merging import merge_clusters, pair_odds
from binshift.diarization.settings import GroupingSettings
from binshift.diarization.subsegments import Subsegments

_USUAL_SPREAD = 0.5  # between neighbouring pieces, in the recordings that `noise` describes
_PRIOR_WEIGHT = 20.0  # a short recording says little about how its voices vary
_USUAL_TIE = 2.0  # the turn detector's log-odds against a change that earn `continuity`


@dataclass(frozen=True)
class Space:
    """The pieces as one recording sees them."""

    pieces: Subsegments
    settings: GroupingSettings
    vectors: Floats
    weights: Floats  # the precision of each vector

    @staticmethod
    def adapted(
        pieces: Subsegments, settings: GroupingSettings, labels: Ints | None = None
    ) -> "Space":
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
        return Space(pieces, settings, vectors, weights)

    def merge(self, labels: Ints, threshold: float, minimum: int) -> Ints:
        sums, totals = self._sums(labels)
        links = np.zeros((len(sums), len(sums)))
        np.add.at(links, (labels[:-1], labels[1:]), self._continuity[1:])
        arrays = sums @ sums.T, totals, links + links.T
        return renumber(merge_clusters(*arrays, self._model, float(threshold), minimum)[labels])

    def odds(self, labels: Ints) -> Floats:
        """Under the diagonal: each two clusters' log-odds of one speaker, by the voices alone."""
        sums, totals = self._sums(labels)
        return pair_odds(sums @ sums.T, totals, np.zeros((len(sums), len(sums))), self._model)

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
        ties, changing = self.settings.continuity * self.pieces.joined, self.pieces.changing
        return ties if changing is None else ties * (-changing / _USUAL_TIE).clip(0)

    @property
    def _model(self) -> tuple[float, float, float]:
        s = self.settings
        return float(s.between), float(s.drift), float(s.dimension)

    def _sums(self, labels: Ints) -> tuple[Floats, Floats]:
        weighted = self.vectors * self.weights[:, None]
        return sum_by_label(weighted, labels), np.bincount(labels, self.weights).astype(float)


def _shrink_nuisance(vectors: Floats, weights: Floats, labels: Ints, strength: float) -> Floats:
    """Shortens the directions in which pieces leave their clusters: noise, effort, laughter."""
    means = sum_by_label(vectors * weights[:, None], labels) / np.bincount(labels, weights)[:, None]
    strays = (vectors - means[labels]) * np.sqrt(weights / (weights.sum() + _PRIOR_WEIGHT))[:, None]
    factor = np.linalg.cholesky(np.eye(vectors.shape[1]) + strength * strays.T @ strays)
    return np.ascontiguousarray(unit(np.linalg.solve(factor, vectors.T).T))
