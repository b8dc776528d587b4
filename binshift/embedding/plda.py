"""Two-covariance PLDA: a speaker is drawn from N(mean, B), and their vectors from N(speaker, W)."""

from dataclasses import dataclass

import numpy as np

from binshift.clustering.scores import PldaScore
from binshift.core.arrays import Floats


@dataclass(frozen=True, eq=False)
class Plda:
    """In Kaldi's form: `transform` turns W into I, and B into diag(psi), largest first."""

    mean: Floats
    transform: Floats
    psi: Floats

    def project(self, vectors: Floats) -> Floats:
        return (vectors - self.mean) @ self.transform.T

    def scores(self, x: Floats, y: Floats) -> Floats:
        """Log-likelihood ratios of one speaker against two, for all pairs of projected vectors."""
        score = PldaScore(self.psi)
        return score.left(x) @ score.right(y).T


def diagonalise(mean: Floats, between: Floats, within: Floats) -> Plda:
    whitening = np.linalg.inv(np.linalg.cholesky(within))
    psi, rotation = np.linalg.eigh(whitening @ between @ whitening.T)
    return Plda(mean, rotation.T[::-1] @ whitening, np.maximum(psi[::-1], 0))
