import numpy as np
import pandas as pd
import pytest

from binshift.scoring.purity import purity


@pytest.mark.parametrize("seed", range(5))
def test_equals_the_formula_on_a_full_table(seed):
    rng = np.random.default_rng(seed)
    speakers, clusters = rng.choice(list("abcde"), 80), rng.integers(-3, 6, 80)
    n = pd.crosstab(clusters, speakers).to_numpy()
    acp = 100 * (n**2 / n.sum(axis=1, keepdims=True)).sum() / 80
    asp = 100 * (n**2 / n.sum(axis=0, keepdims=True)).sum() / 80
    assert purity(speakers, clusters) == pytest.approx((acp, asp, np.sqrt(acp * asp), len(n)))


def test_mixing_lowers_acp_and_splitting_lowers_asp():
    assert purity([0, 0, 1, 1], [7, 7, 7, 7])[:2] == (50, 100)
    assert purity([0, 0, 1, 1], [1, 2, 3, 4])[:2] == (100, 50)
