from dataclasses import dataclass

import pytest

from binshift.errors import BinshiftError
from binshift.training.search import coordinate_search


@dataclass(frozen=True)
class Inner:
    step_size: float = 1.0

    def __post_init__(self):
        if self.step_size <= 0:
            raise ValueError


@dataclass(frozen=True)
class Outer:
    count: int = 3
    inner: Inner = Inner()


def test_later_passes_refine_and_nothing_is_costed_twice():
    tried = []

    def cost(settings):
        tried.append(settings)
        return (settings.count + 1) ** 2 + (settings.inner.step_size - 8) ** 2

    best = coordinate_search(Outer(), ["count+2", "inner.step-size*4"], cost, passes=2)
    assert best == Outer(-1, Inner(8.0))
    assert len(tried) == len(set(tried))


def test_refused_values_and_small_gains_are_not_taken():
    def search(least_gain):
        moves = ["inner.step-size+0.4"]
        return coordinate_search(Outer(), moves, lambda s: s.inner.step_size, least_gain)

    assert (search(0.1), search(0.5)) == (Outer(inner=Inner(0.2)), Outer())


@pytest.mark.parametrize("move", ["count", "size+1", "count*x"])
def test_a_bad_move_is_named(move):
    with pytest.raises(BinshiftError, match="SETTING"):
        coordinate_search(Outer(), [move], lambda _: 0.0)
