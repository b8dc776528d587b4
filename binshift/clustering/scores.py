"""Similarities of two vectors, higher for closer.

Each is a plain product of two factors, s(x, y) = left(x) . right(y). So a block of scores is one
matrix product, and the average score between two groups is the product of their mean factors.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np

from binshift.clustering.llr import llr_terms
from binshift.core.arrays import Floats, unit


@dataclass(frozen=True)
class EuclideanScore:
    """Minus the squared distance."""

    weighted: ClassVar[bool] = False
    scale: float = 1.0  # the length of a typical vector

    def prepare(self, vectors: Floats) -> Floats:
        return np.asarray(vectors - vectors.mean(axis=0), np.float32)  # float32 needs no offset

    def left(self, x: Floats) -> Floats:
        return _side_by_side(2 * x, -(x * x).sum(axis=1), np.ones(len(x)))

    def right(self, y: Floats) -> Floats:
        return _side_by_side(y, np.ones(len(y)), -(y * y).sum(axis=1))


@dataclass(frozen=True)
class DotScore:
    """The dot product."""

    weighted: ClassVar[bool] = False
    scale: ClassVar[float] = 1.0

    def prepare(self, vectors: Floats) -> Floats:
        return np.asarray(vectors, np.float32)

    left = right = prepare


@dataclass(frozen=True)
class CosineScore(DotScore):
    """The cosine of the angle."""

    def prepare(self, vectors: Floats) -> Floats:
        return np.asarray(unit(vectors), np.float32)

    left = right = prepare


@dataclass(frozen=True, eq=False)
class PldaScore:
    """The LLR of `llr.py` for two single vectors.

    The vectors are in PLDA's diagonal space: covariance I within a speaker, diag(psi) between.
    """

    psi: Floats
    weighted: ClassVar[bool] = True

    @property
    def scale(self) -> float:
        return float(np.sqrt((self.psi + 1).sum()))

    def prepare(self, vectors: Floats) -> Floats:
        return np.asarray(vectors, np.float32)

    def left(self, x: Floats) -> Floats:
        return _side_by_side(x * self._terms[0], self._own(x), np.ones(len(x)))

    def right(self, y: Floats) -> Floats:
        return _side_by_side(y, np.ones(len(y)), self._own(y))

    def _own(self, x: Floats) -> Floats:
        """The terms that depend on one vector alone, with half of the constant."""
        _, q, _, r = self._terms
        return np.asarray(np.log(r).sum() / 2 - (x * x) @ q) / 2

    @cached_property
    def _terms(self) -> Floats:
        terms = llr_terms(np.array(self.psi, float), 1.0, 1.0)
        return np.array(terms, np.result_type(self.psi, np.float32))


Score = EuclideanScore | DotScore | PldaScore


def _side_by_side(matrix: Floats, first: Floats, second: Floats) -> Floats:
    return np.concatenate([matrix, first[:, None], second[:, None]], axis=1, dtype=np.float32)
