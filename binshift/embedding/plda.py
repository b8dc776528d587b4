"""Two-covariance PLDA: a speaker is drawn from N(mean, B), and their vectors from N(speaker, W)."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from binshift.arrays import Floats, Ints
from binshift.clustering.labels import sum_by_label
from binshift.clustering.scores import PldaScore

_RIDGE = 1e-6  # of the total variance; with few vectors W could be singular


@dataclass(frozen=True, eq=False)
class Plda:
    """In Kaldi's form: `transform` turns W into I, and B into diag(psi), largest first."""

    mean: Floats
    transform: Floats
    psi: Floats

    @cached_property
    def between(self) -> Floats:
        """B, in the space before `transform`."""
        back = np.linalg.inv(self.transform)
        return back * self.psi @ back.T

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


def plda_iterations(vectors: Floats, speakers: Ints, shrinkage: float = 0) -> Iterator[Plda]:
    """EM, without end. `speakers` numbers the speakers from 0."""
    mean = vectors.mean(axis=0, dtype=float)
    centred, counts = vectors - mean, np.bincount(speakers)[:, None]
    centres = sum_by_label(centred, speakers) / counts
    total = centred.T @ centred
    ridge = _RIDGE * np.trace(total) / len(total) * np.eye(len(total))
    scatter = total - (counts * centres).T @ centres + ridge  # around each speaker's own mean
    between, within = centres.T @ centres / len(centres), scatter / len(vectors)
    while True:
        sphere = np.trace(within) / len(within) * np.eye(len(within))
        yield diagonalise(mean, between, within + shrinkage * (sphere - within))
        plda = diagonalise(mean, between, within)
        # In the diagonal space each speaker's posterior is a product of one-dimensional ones.
        seen, back = centres @ plda.transform.T, np.linalg.inv(plda.transform)
        variance = plda.psi / (1 + counts * plda.psi)
        speaker = counts * variance * seen
        offset = seen - speaker
        spread = speaker.T @ speaker + np.diag(variance.sum(axis=0))
        misfit = (counts * offset).T @ offset + np.diag((counts * variance).sum(axis=0))
        between = back @ spread @ back.T / len(centres)
        within = (scatter + back @ misfit @ back.T) / len(vectors)
