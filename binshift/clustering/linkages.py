"""Linkages for AHC: the similarity of two clusters, higher for closer."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar, Protocol

import numpy as np

from binshift.clustering.labels import mean_by_label
from binshift.clustering.llr import mean_variances, pair_llrs
from binshift.clustering.neighbours import largest, nearest, score_blocks
from binshift.clustering.scores import PldaScore, Score
from binshift.core.arrays import Floats, Ints

SHORTLIST = 8  # the partners, best by a product of factors, that a cluster is scored with

Candidates = tuple[Ints, Ints, Floats]  # two clusters, and their score


class Linkage(Protocol):
    @property
    def in_rounds(self) -> bool:
        """Whether all mutually nearest pairs merge at once, and not only the best pair.

        The tree is the same if no merge brings a third cluster closer (Murtagh, 1983).
        """

    def candidates(self, labels: Ints, active: Ints) -> Candidates:
        """Scored pairs, among them each active cluster with its best partner.

        The other clusters had no partner above the threshold when last asked.
        """


class AverageLinkage:
    """The mean score between two clusters' vectors, which is the product of their mean factors."""

    in_rounds = True

    def __init__(self, vectors: Floats, score: Score, weights: Floats | None = None) -> None:
        data = score.prepare(vectors)
        self._weights = np.ones(len(data)) if weights is None else weights
        self._factors = score.left(data), score.right(data)

    def candidates(self, labels: Ints, active: Ints) -> Candidates:
        # An average never exceeds its best part, so an inactive cluster is nobody's partner.
        rows = np.flatnonzero(np.isin(labels, active))
        places = np.searchsorted(active, labels[rows])
        left, right = (mean_by_label(f[rows], places, self._weights[rows]) for f in self._factors)
        partners, scores = nearest(left, right, SHORTLIST)
        return active.repeat(partners.shape[1]), active[partners.ravel()], scores.ravel()


@dataclass(frozen=True, eq=False)
class LlrLinkage:
    """The LLR of one speaker against two, by all vectors of both clusters, each one session."""

    in_rounds: ClassVar[bool] = True
    vectors: Floats  # in PLDA's diagonal space
    weights: Floats  # a vector of weight w has variance 1/w within its session
    psi: Floats
    session_variance: float = 0.0

    def candidates(self, labels: Ints, active: Ints) -> Candidates:
        means = mean_by_label(self.vectors, labels, self.weights)
        variances = mean_variances(np.bincount(labels, self.weights), self.session_variance)
        score, found = PldaScore(self.psi), []
        for rows, block in score_blocks(score.left(means[active]), score.right(means)):
            block[np.arange(len(block)), active[rows]] = -np.inf  # no cluster is its own partner
            partners, rough = largest(block, min(SHORTLIST, len(means)))
            row, column = np.nonzero(rough > -np.inf)
            found.append((active[rows][row], partners[row, column]))
        a, b = np.concatenate(found, axis=1)
        return a, b, pair_llrs(means, variances, a, b, self.psi)


@dataclass(frozen=True)
class MatrixLinkage:
    """Any scores, computed afresh after each merge: for up to some hundreds of clusters."""

    scores: Callable[[Ints], Floats]  # from labels to (clusters, clusters); read under the diagonal
    in_rounds: bool = False

    def candidates(self, labels: Ints, active: Ints) -> Candidates:
        scores = self.scores(labels)
        scores = np.where(np.tri(len(scores), k=-1, dtype=bool), scores, scores.T)
        np.fill_diagonal(scores, -np.inf)
        return np.arange(len(scores)), scores.argmax(axis=1), scores.max(axis=1)
