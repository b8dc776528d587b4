from itertools import islice

import numpy as np
import pytest
from scipy.special import logsumexp
from scipy.stats import multivariate_normal

from binshift.embedding.ivector import collect_statistics
from binshift.embedding.plda import diagonalise
from binshift.errors import BinshiftError
from binshift.training import ivector, ubm
from binshift.training.backend import BackendSettings, plda_iterations, train_backend


def mixture(rng, count=4000):
    centres = np.random.default_rng(0).normal(0, 3, (6, 5))
    return (centres[rng.integers(6, size=count)] + rng.normal(size=(count, 5))).astype(np.float32)


def covariance(rng, dim):
    factor = rng.normal(size=(dim, 2 * dim))
    return factor @ factor.T / dim


def covariances(plda):
    back = np.linalg.inv(plda.transform)
    return back @ np.diag(plda.psi) @ back.T, back @ back.T


def test_ubm_posteriors_equal_the_plain_formula():
    rng = np.random.default_rng(1)
    frames = mixture(rng, 300)
    model = ubm.Ubm(
        rng.dirichlet(np.ones(7)), rng.normal(0, 3, (7, 5)), rng.uniform(0.5, 3, (7, 5))
    )
    densities = [
        multivariate_normal(mean, np.diag(variance)).logpdf(frames)
        for mean, variance in zip(model.means, model.variances, strict=True)
    ]
    joint = np.transpose(densities) + np.log(model.weights)
    _, posteriors, likelihoods = model.align(frames)
    np.testing.assert_allclose(likelihoods, logsumexp(joint, axis=1), atol=1e-3)
    np.testing.assert_allclose(posteriors, np.exp(joint - likelihoods[:, None]), atol=1e-3)


@pytest.mark.parametrize("seed", range(3))
def test_ubm_em_never_lowers_the_likelihood(seed):
    rng = np.random.default_rng(seed)
    frames = mixture(rng)
    model, history = ubm.initial_ubm(frames, 8, rng), []
    for _ in range(12):
        sums = ubm.accumulate(model, frames)
        history.append(sums["objective"][0] / len(frames))
        model = ubm.update(model, sums)
    assert np.diff(history).min() > -1e-5
    assert history[-1] > history[0] + 1


@pytest.mark.parametrize("seed", range(3))
def test_total_variability_em_never_lowers_the_likelihood(seed):
    rng = np.random.default_rng(seed)
    background = ubm.initial_ubm(mixture(rng), 6, rng)
    offsets = rng.normal(size=(200, 2)) @ rng.normal(0, 0.5, (2, 5))
    subsegments = [
        mixture(rng, rng.integers(20, 90)) + shift for shift in offsets.astype(np.float32)
    ]
    statistics = collect_statistics(background, subsegments)
    model, history = ivector.initial_matrix(statistics, 4, rng), []
    for _ in range(8):
        sums = {k: v.astype(float) for k, v in ivector.accumulate(model, statistics).items()}
        history.append(sums["objective"][0] / sums["objective"][1])
        model = ivector.update(model, sums)
    assert np.diff(history).min() > -1e-6
    assert history[-1] > history[0]


def test_plda_em_never_lowers_the_likelihood_and_finds_the_covariances():
    rng = np.random.default_rng(0)
    between, within = covariance(rng, 3), covariance(rng, 3)
    speakers = np.repeat(np.arange(1500), 3)
    vectors = rng.multivariate_normal(np.zeros(3), between, 1500)[speakers]
    vectors += rng.multivariate_normal(np.zeros(3), within, len(speakers))
    history = []
    for plda in islice(plda_iterations(vectors, speakers), 15):
        b, w = covariances(plda)
        density = multivariate_normal(cov=np.kron(np.ones((3, 3)), b) + np.kron(np.eye(3), w))
        history.append(density.logpdf((vectors - plda.mean).reshape(-1, 9)).mean())
    assert np.diff(history).min() > -1e-9
    np.testing.assert_allclose(b, between, atol=0.15 * between.max())
    np.testing.assert_allclose(w, within, atol=0.1 * within.max())


def test_plda_scores_are_the_ratio_of_two_gaussian_densities():
    rng = np.random.default_rng(2)
    mean, between, within = rng.normal(size=4), covariance(rng, 4), covariance(rng, 4)
    plda, total = diagonalise(mean, between, within), between + within
    x, y = rng.normal(size=(2, 6, 4))
    same = multivariate_normal(np.r_[mean, mean], np.block([[total, between], [between, total]]))
    alone = multivariate_normal(mean, total)
    plain = [[same.logpdf(np.r_[a, b]) - alone.logpdf(a) - alone.logpdf(b) for b in y] for a in x]
    np.testing.assert_allclose(plda.scores(plda.project(x), plda.project(y)), plain, atol=1e-4)


def test_the_backend_whitens_and_normalises():
    rng = np.random.default_rng(3)
    raw = rng.multivariate_normal(np.ones(6), covariance(rng, 6), 400)
    backend = train_backend(raw, np.arange(400) // 4, BackendSettings(dim=4, iterations=10))
    np.testing.assert_allclose(np.cov((raw @ backend.projection.T).T), np.eye(4), atol=1e-9)
    np.testing.assert_allclose(np.linalg.norm(backend.normalise(raw), axis=1), 1)
    with pytest.raises(BinshiftError, match="several segments each"):
        train_backend(raw, np.arange(400), BackendSettings(dim=4, iterations=10))


def test_scaled_dimensions_and_a_floor_give_the_plain_formulas_variances():
    rng = np.random.default_rng(3)
    raw, scales = rng.multivariate_normal(np.ones(6), covariance(rng, 6), 400), rng.random(6)
    backend = train_backend(
        raw, np.arange(400) // 4, BackendSettings(dim=6, iterations=10, floor=0.7), scales
    )
    variances = np.linalg.eigvalsh(np.cov((raw * scales).T))[::-1]
    expected = np.diag(variances / (variances + 0.7 * variances.mean()))
    np.testing.assert_allclose(np.cov((raw @ backend.projection.T).T), expected, atol=1e-9)
