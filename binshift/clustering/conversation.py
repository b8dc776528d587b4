"""Groups the pieces of one recording by speaker, and so counts the speakers.

In PLDA's space a piece is x = m + y + e: what the recording's speakers share (room, line,
language), its speaker, and an error that shrinks as the piece grows. Mean shift forms small, pure
clusters; two merge while one speaker explains them better than two; then pieces may move.
"""

from dataclasses import dataclass

import numpy as np

from binshift.arrays import Floats, Ints
from binshift.clustering.labels import renumber, sum_by_label
from binshift.clustering.overcluster import over_cluster
from binshift.clustering.scores import CosineScore

_WINDOW = 300  # pieces; a long recording is clustered a window at a time, then as a whole
_ROUNDS = 2


@dataclass(frozen=True)
class SpeakerCount:
    minimum: int = 1
    maximum: int | None = None


@dataclass(frozen=True)
class GroupingSettings:
    neighbours: int = 2  # mean shift's k
    shared: float = 0.3  # of the variance between speakers, common to a recording
    noise: float = 2.0  # the variance of e in one second
    drift: float = 0.1  # variance that no amount of speech averages out: a voice is not constant
    threshold: float = 0.0  # the log-likelihood ratio down to which clusters merge


def group_pieces(
    vectors: Floats, seconds: Floats, psi: Floats, settings: GroupingSettings, count: SpeakerCount
) -> Ints:
    """A speaker for each piece, numbered from 0. There must be `count.minimum` pieces."""
    weights = seconds / settings.noise
    labels = np.empty(len(vectors), np.int64)
    windows = np.array_split(
        np.arange(len(vectors)), max(1, len(vectors) // max(_WINDOW, 2 * count.minimum))
    )
    for window in windows:
        pieces = _Pieces(vectors[window], weights[window], psi, settings)
        labels[window] = window[0] + pieces.refine(pieces.start(count), SpeakerCount(count.minimum))
    return _Pieces(vectors, weights, psi, settings).refine(renumber(labels), count)


def piece_scores(
    vectors: Floats, seconds: Floats, psi: Floats, settings: GroupingSettings, labels: Ints
) -> Floats:
    """(pieces, speakers): log-likelihoods, each piece left out of its own speaker's model."""
    return _Pieces(vectors, seconds / settings.noise, psi, settings).log_likelihoods(labels)


@dataclass(frozen=True)
class _Pieces:
    vectors: Floats
    weights: Floats  # the precision of each piece's error
    psi: Floats
    settings: GroupingSettings

    def start(self, count: SpeakerCount) -> Ints:
        centred = self.vectors - np.average(self.vectors, axis=0, weights=self.weights)
        telling = centred * np.sqrt(self.psi / (1 + self.psi))
        labels = over_cluster(telling, CosineScore(), self.settings.neighbours)
        return labels if labels.max() + 1 >= 2 * count.minimum else np.arange(len(labels))

    def refine(self, labels: Ints, count: SpeakerCount) -> Ints:
        for _ in range(_ROUNDS):
            labels = self._merge(labels, count)
            moved = renumber(self.log_likelihoods(labels).argmax(axis=1))
            labels = moved if moved.max() + 1 >= count.minimum else labels
        return labels

    def log_likelihoods(self, labels: Ints) -> Floats:
        """(pieces, clusters). A piece is left out of its own cluster."""
        x, sums, totals = self._centred(labels)
        scores = np.empty((len(x), len(totals)))
        for cluster, (total, weight) in enumerate(zip(sums, totals, strict=True)):
            own = self.weights * (labels == cluster)
            rest = np.maximum(weight - own, 1e-6)[:, None]
            precision = self._precision(rest)
            variance = 1 / (1 / self._between + precision)
            mean = variance * precision * (total - own[:, None] * x) / rest
            variance = variance + 1 / self._precision(self.weights[:, None])
            scores[:, cluster] = -((x - mean) ** 2 / variance + np.log(variance)).sum(axis=1) / 2
        return scores

    @property
    def _between(self) -> Floats:
        return (1 - self.settings.shared) * self.psi + 1e-6

    def _precision(self, weight: Floats) -> Floats:
        return 1 / (1 / weight + self.settings.drift)

    def _centred(self, labels: Ints) -> tuple[Floats, Floats, Floats]:
        """The pieces less the posterior mean of m, and each cluster's weighted sum and weight."""
        totals = np.bincount(labels, self.weights)[:, None]
        sums = sum_by_label(self.vectors * self.weights[:, None], labels)
        trust = 1 / (self._between + 1 / self._precision(totals))
        prior = self.settings.shared * self.psi
        shared = prior * (trust * sums / totals).sum(axis=0) / (1 + prior * trust.sum(axis=0))
        return self.vectors - shared, sums - totals * shared, totals

    def _merge(self, labels: Ints, count: SpeakerCount) -> Ints:
        _, sums, totals = self._centred(labels)
        owner, alive = np.arange(len(sums)), np.ones(len(sums), bool)
        ratios = np.array([self._ratios(sums, totals, a) for a in owner])
        for left in range(len(sums), count.minimum, -1):
            a, b = np.unravel_index(ratios.argmax(), ratios.shape)
            if ratios[a, b] < self.settings.threshold and left <= (count.maximum or left):
                break
            sums[a] += sums[b]
            totals[a] += totals[b]
            owner[owner == b], alive[b] = a, False
            ratios[b] = ratios[:, b] = -np.inf
            ratios[a] = ratios[:, a] = np.where(alive, self._ratios(sums, totals, a), -np.inf)
        return renumber(owner[labels])

    def _ratios(self, sums: Floats, totals: Floats, a: int) -> Floats:
        """The log-likelihood ratio of one speaker against two, for cluster a and each other."""
        precisions = self._precision(totals)
        evidence = precisions * sums / totals
        alone = self._marginal(evidence, precisions)
        ratios = (
            self._marginal(evidence + evidence[a], precisions + precisions[a]) - alone - alone[a]
        )
        ratios[a] = -np.inf
        return ratios

    def _marginal(self, evidence: Floats, precisions: Floats) -> Floats:
        gain = 1 + self._between * precisions
        return (self._between * evidence**2 / gain - np.log(gain)).sum(axis=1) / 2
