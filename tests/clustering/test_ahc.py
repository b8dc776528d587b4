import numpy as np
import pytest
from pools import PSI, draw_pool, same_groups
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import cdist
from scipy.stats import multivariate_normal

from binshift.clustering.agglomerative import ahc
from binshift.clustering.labels import mean_by_label
from binshift.clustering.linkages import AverageLinkage, LlrLinkage, MatrixLinkage
from binshift.clustering.llr import llr, mean_variances, spherical_llrs
from binshift.clustering.scores import CosineScore


def test_llr_of_two_groups_equals_that_of_the_joint_densities():
    x = draw_pool([5])[0].astype(float)
    weights, side, session = np.array([1, 0.5, 2, 1, 0.3]), np.array([0, 0, 0, 1, 1]), 0.1
    together = side[:, None] == side
    noise = np.diag(1 / weights) + session * together
    expected = sum(
        multivariate_normal(cov=noise + psi).logpdf(column)
        - multivariate_normal(cov=noise + psi * together).logpdf(column)
        for psi, column in zip(PSI, x.T, strict=True)
    )
    a, b = mean_by_label(x, side, weights)
    v_a, v_b = mean_variances(np.bincount(side, weights), session)
    assert llr(a, v_a, b, v_b, PSI) == pytest.approx(expected)


def test_spherical_llr_is_the_diagonal_one_with_equal_psi():
    x, v = draw_pool([2, 1])[0].astype(float), np.array([0.2, 1.0, 3.0])
    size = x.shape[1]
    expected = [
        [llr(x[a], v[a], x[b], v[b], np.full(size, 4.0)) for b in range(3)] for a in range(3)
    ]
    assert spherical_llrs(x @ x.T, v * size, 4.0 * size, size) == pytest.approx(np.array(expected))


@pytest.mark.parametrize("seed", range(3))
def test_average_linkage_gives_scipys_tree_and_obeys_the_counts(seed):
    x, _ = draw_pool(np.arange(1, 12), seed, psi=PSI / 6)
    tree, start = linkage(x, "average", "cosine"), np.arange(len(x))
    average = AverageLinkage(x, CosineScore())
    assert [m.score for m in ahc(average, start).merges] == pytest.approx(1 - tree[:, 2], abs=1e-5)
    for count in 1, 4, 30:
        expected = fcluster(tree, count, "maxclust")
        assert same_groups(ahc(average, start).cut(count), expected)
        assert same_groups(ahc(average, start, -1, fewest=count).cut(), expected)
        assert same_groups(ahc(average, start, 0.9, most=count).cut(), expected)


def test_rescoring_after_each_merge_gives_scipys_centroid_tree():
    x = draw_pool([4, 3, 5, 1])[0].astype(float)

    def closeness(labels):
        return np.tril(-cdist(*[mean_by_label(x, labels)] * 2))

    found, tree = ahc(MatrixLinkage(closeness), np.arange(len(x))), linkage(x, "centroid")
    assert [m.score for m in found.merges] == pytest.approx(-tree[:, 2])
    assert [found.cut(count).max() + 1 for count in (1, 5, 13, 20)] == [1, 5, 13, 13]


def test_llr_linkage_finds_the_speakers():
    x, truth = draw_pool([40, 9, 3, 1, 1])
    found = ahc(LlrLinkage(x, np.ones(len(x)), PSI, 0.05), np.arange(len(x)), 0.0)
    assert same_groups(found.cut(), truth)
