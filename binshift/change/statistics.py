"""Zdansky's (2006) three test statistics: each turns a split's likelihood ratio into a gain."""

import math
from collections.abc import Callable

# (the ratio R of Eq. 3, the interval's length T, the dimension d) -> the gain to compare with K
Statistic = Callable[[float, int, int], float]


def maximum_likelihood(ratio: float, length: int, dim: int) -> float:
    """Eqs. 5 to 7."""
    loglog = math.log(math.log(length))
    beta = 2 * loglog + dim * math.log(loglog) - math.lgamma(dim)
    return math.sqrt(2 * loglog * max(ratio, 0.0)) - beta


def informational_1(ratio: float, length: int, dim: int) -> float:
    """Eq. 8."""
    return ratio - _bic_penalty(length, dim)


def informational_2(ratio: float, length: int, dim: int) -> float:
    """Eq. 10."""
    return ratio / _bic_penalty(length, dim)


def _bic_penalty(length: int, dim: int) -> float:
    return (dim + dim * (dim + 1) / 2) * math.log(length)


STATISTICS: dict[str, Statistic] = {
    "ml": maximum_likelihood,
    "i1": informational_1,
    "i2": informational_2,
}
