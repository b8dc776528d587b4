import numpy as np
import pytest

from binshift.embedding.ivector import Statistics, TotalVariability


@pytest.mark.parametrize("rank", [1, 7, 50])
def test_ivectors_equal_the_plain_formula(rank):
    random = np.random.default_rng(rank)
    matrix = random.normal(0, 0.3, (8, 10, rank)).astype(np.float32)
    counts = random.gamma(1, 30, (5, 8)).astype(np.float32)
    first = random.normal(0, 5, (5, 80)).astype(np.float32)
    precisions = np.eye(rank) + np.einsum("pc,cdi,cdj->pij", counts, matrix, matrix)
    expected = np.linalg.solve(precisions, (first @ matrix.reshape(80, rank))[..., None])[..., 0]
    found = TotalVariability(matrix).ivectors(Statistics(counts, first))
    np.testing.assert_allclose(found, expected, atol=1e-4)
