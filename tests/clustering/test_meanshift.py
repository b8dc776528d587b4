import itertools
import subprocess

import numpy as np
import pytest
from pools import PSI, draw_pool, same_groups
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import cdist, squareform
from scipy.stats import multivariate_normal

from binshift.clustering.agglomerative import agglomerate
from binshift.clustering.meanshift import (
    Density,
    FixedBandwidth,
    FullStarts,
    NearestBandwidth,
    RandomStarts,
    mean_shift,
)
from binshift.clustering.neighbours import nearest
from binshift.clustering.overcluster import over_cluster
from binshift.clustering.scores import CosineScore, EuclideanScore, PldaScore
from binshift.formats.archive import write_ark
from binshift.formats.table import read_table, write_table

SCORES = [EuclideanScore(scale=12), CosineScore(), PldaScore(PSI)]
STARTS = [FullStarts(), RandomStarts()]


def all_scores(score, x, y):
    return score.left(x) @ score.right(y).T


def test_scores_equal_the_plain_formulas():
    x, _ = draw_pool([2, 2, 1])
    assert all_scores(SCORES[0], x, x) == pytest.approx(-cdist(x, x, "sqeuclidean"), abs=1e-3)
    assert all_scores(SCORES[1], x, x) == pytest.approx(1 - cdist(x, x, "cosine"), abs=1e-5)
    total, between = np.diag(PSI + 1), np.diag(PSI)
    same = multivariate_normal(cov=np.block([[total, between], [between, total]]))
    alone = multivariate_normal(cov=total).logpdf
    ratios = [[same.logpdf(np.r_[a, b]) - alone(a) - alone(b) for b in x] for a in x]
    assert all_scores(SCORES[2], x, x) == pytest.approx(np.array(ratios), abs=1e-3)


def test_search_in_blocks_equals_a_full_sort():
    x = np.random.default_rng(0).normal(size=(1500, 8)).astype(np.float32)
    _, scores = nearest(x, x, 5)
    assert scores == pytest.approx(-np.sort(-x @ x.T)[:, :5], abs=1e-4)


def test_plda_mode_is_the_score_weighted_mean_of_its_nearest():
    x, _ = draw_pool([12, 3])
    density = Density(x, SCORES[2], NearestBandwidth(6))
    modes = density.climb(density.data, np.zeros(len(x), np.int64))
    for mode, scores in zip(modes, all_scores(SCORES[2], modes, x), strict=True):
        window = np.argsort(-scores)[:6]
        mean = np.average(x[window], axis=0, weights=scores[window].clip(0))
        assert np.linalg.norm(mode - mean) < 0.15


@pytest.mark.parametrize("starts", STARTS)
@pytest.mark.parametrize(
    ("score", "bandwidth"),
    [
        *((score, NearestBandwidth(12)) for score in SCORES),
        *zip(SCORES, map(FixedBandwidth, (-130, 0.6, 0)), strict=True),
    ],
)
def test_every_option_finds_clear_speakers(score, bandwidth, starts):
    x, truth = draw_pool([15] * 6)
    assert same_groups(mean_shift(x, score, bandwidth, starts), truth)


def test_k_above_a_speakers_clip_count_does_not_join_speakers():
    x, truth = draw_pool([30, 2, 1, 3])
    assert same_groups(mean_shift(x, SCORES[2], NearestBandwidth(20)), truth)


@pytest.mark.parametrize("count", range(4))
def test_tiny_and_degenerate_inputs(count):
    for score, starts, value in itertools.product(SCORES, STARTS, (0.0, 1.0)):
        x = np.full((count, len(PSI)), value)
        for bandwidth in NearestBandwidth(5), FixedBandwidth(1e9):
            assert mean_shift(x, score, bandwidth, starts).tolist() == [0] * count
        assert over_cluster(x, score, 3).tolist() == [0] * count
        assert agglomerate(x, score, -1e9).tolist() == [0] * count


def test_over_clustering_a_large_set_keeps_clusters_pure():
    x, truth = draw_pool([30] * 100)
    labels = over_cluster(x, SCORES[2], 5)
    majority = sum(np.bincount(truth[labels == label]).max() for label in set(labels))
    assert majority > 0.99 * len(x)
    assert labels.max() < len(x) / 4


@pytest.mark.parametrize("seed", range(5))
def test_agglomeration_equals_dense_average_linkage(seed):
    x, _ = draw_pool(np.arange(1, 20), seed, psi=PSI / 6)
    score, threshold = PldaScore(PSI / 6), seed - 3.0
    distances = 100 - all_scores(score, x, x).astype(float)
    tree = linkage(squareform(distances, checks=False), "average")
    expected = fcluster(tree, 100 - threshold, "distance")
    assert same_groups(agglomerate(x, score, threshold), expected)


def test_agglomeration_equals_kaldis(program, tmp_path):
    x, _ = draw_pool(np.arange(1, 20), psi=PSI / 6)
    score, keys = PldaScore(PSI / 6), [f"u{n:03d}" for n in range(len(x))]
    write_ark(tmp_path / "scores", {"pool": all_scores(score, x, x)})
    write_table(tmp_path / "reco2utt", {"pool": " ".join(keys)})
    words = [program("agglomerative-cluster"), "--threshold=0", "ark:scores", "ark:reco2utt"]
    subprocess.run([*words, "ark,t:labels"], cwd=tmp_path, check=True)
    assert same_groups(agglomerate(x, score, 0), list(read_table(tmp_path / "labels").values()))
