from dataclasses import replace

import numpy as np
import pytest
from scipy.linalg import eigvalsh
from scipy.stats import hmean, multivariate_normal

from binshift import upgrade
from binshift.clustering.vbx import forward_backward
from binshift.core.arrays import unit
from binshift.diarization.methods import METHODS
from binshift.diarization.pair_features import NUM_FEATURES, describe_pairs
from binshift.diarization.recording_plda import RecordingPlda
from binshift.diarization.repeats import first_copies
from binshift.diarization.speaker_clustering import CountLinkage, SpeakerCount
from binshift.diarization.subsegments import Subsegments
from binshift.errors import BinshiftError
from binshift.model import load_model
from binshift.neural.classifier import Classifier
from binshift.scoring.purity import purity

MODEL = load_model()
COUNT = MODEL.settings.diarization.count
UNDECIDED = replace(MODEL.count_model, layers=[0 * x for x in MODEL.count_model.layers])


def talk(truth, seed=0, room=0.4, noise=1.0):
    """Each voice has a direction. Speakers change with a pause or audibly, and go on smoothly."""
    rng, truth = np.random.default_rng(seed), np.asarray(truth)
    voices = unit(rng.normal(size=(truth.max() + 2, 128)))
    scatter = noise * unit(rng.normal(size=(len(truth), 128)))
    changes = np.diff(truth, prepend=-1) != 0
    joined = rng.random(len(truth)) > np.where(changes, 0.5, 0.15)
    changing = rng.normal(np.where(changes, -0.5, -3), 0.7)
    vectors = unit(voices[truth] + room * voices[-1] + scatter).astype(np.float32)
    seconds = rng.uniform(0.8, 2, len(truth))
    spectra = rng.normal(size=(len(voices), 13))[truth] + rng.normal(size=(len(truth), 13))
    shapes = np.eye(12) + 0.08 * rng.normal(size=(len(voices), 2, 12, 12))
    frames = rng.normal(size=(len(truth), 2, 20, 12)) @ shapes[truth]
    covariances, clarity = frames.swapaxes(2, 3) @ frames / 20, np.full(len(truth), 5.0)
    columns = seconds, joined * 1.0, changing, clarity, np.zeros(len(truth), bool)
    return Subsegments(vectors, *columns, spectra, covariances)


def turns(shares, count, seed=0):
    rng, shares = np.random.default_rng(seed), np.array(shares) / sum(shares)
    return np.append(np.arange(len(shares)), rng.choice(len(shares), count, p=shares)).repeat(4)


@pytest.mark.parametrize("room", [0, 0.4, 1])
@pytest.mark.parametrize(
    ("shares", "count"),
    [([1], 25), ([1], 600), ([1, 1], 8), ([1] * 8, 50), ([30, 1, 1, 1], 50), ([1] * 25, 400)],
)
def test_finds_the_speakers_whatever_their_number_shares_and_room(shares, count, room):
    truth = turns(shares, count)
    labels = MODEL.clusterer(talk(truth, room=room), SpeakerCount())
    assert labels.max() + 1 == len(shares)
    assert purity(truth, labels).k > 97


@pytest.mark.parametrize(("sizes", "bonus"), [((20, 20), 0), ((600, 600), 0), ((20, 600), 2)])
def test_only_a_small_cluster_is_drawn_to_someone_who_talks_for_long(sizes, bonus):
    labels = np.repeat([0, 1], sizes)
    subsegments = talk(labels)._replace(seconds=np.ones(len(labels)))
    linkage = CountLinkage(subsegments, UNDECIDED, replace(COUNT, fringe=1))
    assert linkage.candidates(labels, np.arange(2))[2] == pytest.approx([bonus])


@pytest.mark.parametrize(("clusters", "counted"), [(2, 2), (6, 6), (30, 12)])
def test_a_crowd_makes_a_likeness_count_for_less(clusters, counted):
    labels = np.arange(clusters).repeat(4)
    linkage = CountLinkage(talk(labels), UNDECIDED, replace(COUNT, crowding=1))
    log_odds = linkage.candidates(labels, np.arange(clusters))[2]
    np.testing.assert_allclose(log_odds, -np.log(counted / 2), atol=1e-6)


@pytest.mark.parametrize(
    ("on_the_line", "cost"), [([0, 0], 0), ([0, 1], 0), ([1, 1], 2), ([1, 1, 1], 0)]
)
def test_only_the_last_merge_of_a_call_costs_more(on_the_line, cost):
    labels = np.arange(len(on_the_line)).repeat(4)
    subsegments = talk(labels)._replace(narrow=np.array(on_the_line, bool)[labels])
    linkage = CountLinkage(subsegments, UNDECIDED, replace(COUNT, crowding=0, call=2))
    np.testing.assert_allclose(linkage.candidates(labels, np.unique(labels))[2], -cost)


@pytest.mark.parametrize("method", METHODS)
def test_every_method_parts_three_clear_voices(method):
    truth = turns([1, 1, 1], 30)
    labels = MODEL.with_clustering(method).clusterer(talk(truth, noise=0.8), SpeakerCount())
    assert purity(truth, labels).k > 97


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(("size", "wanted"), [(1, 1), (2, 2), (6, 6), (60, 1), (60, 9), (410, 410)])
def test_a_given_count_is_met(method, size, wanted):
    subsegments = talk(turns([1, 1, 1], 120)[:size])
    labels = MODEL.with_clustering(method).clusterer(subsegments, SpeakerCount(wanted, wanted))
    assert sorted(set(labels)) == list(range(wanted))


def test_a_count_that_is_too_high_leaves_the_lecturer_whole():
    truth = turns([30, 1, 1], 60)
    labels = MODEL.clusterer(talk(truth), SpeakerCount(6, 6))
    assert np.bincount(labels[truth == 0]).max() > 0.9 * (truth == 0).sum()


def test_a_repeated_announcement_is_one_speaker():
    truth = np.append(np.full(6, 2), turns([1, 1], 20))
    rows = np.append(np.tile(np.arange(6), 20), np.arange(6, len(truth)))
    once = talk(truth).part(rows)
    jitter = 0.2 * unit(np.random.default_rng(0).normal(size=once.vectors.shape))
    repeated = once._replace(vectors=unit(once.vectors + jitter))
    assert len(set(first_copies(repeated))) == len(truth)
    assert purity(truth[rows], MODEL.clusterer(repeated, SpeakerCount())).k > 97


def test_a_users_labels_may_be_names_and_are_brought_to_the_count():
    truth = turns([1, 1, 1], 20)
    model = MODEL.with_clustering(lambda subsegments, count: np.array(["c", "a", "b"])[truth])
    np.testing.assert_array_equal(model.clusterer(talk(truth), SpeakerCount()), truth)
    assert model.clusterer(talk(truth), SpeakerCount(2, 2)).max() == 1
    with pytest.raises(BinshiftError, match="a label for each"):
        model.clusterer(talk(truth[1:]), SpeakerCount())


@pytest.mark.parametrize("seed", range(5))
def test_pair_features_are_finite_and_blind_to_the_embeddings_axes(seed):
    rng = np.random.default_rng(seed)
    labels = rng.permutation(np.append(np.arange(2 + seed), rng.integers(2, size=seed**2)))
    subsegments, rotation = talk(labels, seed), np.linalg.qr(rng.normal(size=(128, 128)))[0]
    features = describe_pairs(subsegments, labels).features
    rotated = subsegments._replace(vectors=subsegments.vectors @ rotation)
    assert np.isfinite(features).all()
    np.testing.assert_allclose(describe_pairs(rotated, labels).features, features, atol=1e-3)


def test_sphericity_is_the_arithmetic_over_the_harmonic_mean_of_the_eigenvalues():
    labels = np.repeat([0, 1], 2000)  # so much speech that the prior plays no part
    subsegments = talk(labels)._replace(seconds=np.ones(len(labels)))
    one, other = subsegments.covariances.reshape(2, 2000, 2, 12, 12).mean(axis=1)
    eigenvalues = [eigvalsh(a, b) for a, b in zip(one, other, strict=True)]
    wanted = np.log(np.mean(eigenvalues, axis=1) / hmean(eigenvalues, axis=1))
    (features,) = describe_pairs(subsegments, labels).features
    assert len(features) == NUM_FEATURES
    np.testing.assert_allclose(np.exp(features[-5:-3]), wanted, rtol=0.01)


def test_a_count_model_that_lacks_the_last_features_decides_as_it_did():
    whole, rng = MODEL.count_model, np.random.default_rng(0)
    first = np.delete(whole.layers[0], np.s_[-6:-1], axis=0)
    early = Classifier(whole.centre[:-5], whole.scale[:-5], [first, *whole.layers[1:]])
    labels = rng.permutation(np.arange(5).repeat(4))
    pairs = describe_pairs(talk(labels), labels)
    upgraded = upgrade.count_model(early).on_edges(pairs.features, pairs.edges)
    wanted = early.on_edges(pairs.features[:, :-5], pairs.edges)
    np.testing.assert_allclose(upgraded, wanted, atol=1e-4)


def test_held_out_likelihoods_equal_the_gaussian_predictive_density():
    labels, settings = turns([1, 1], 2), MODEL.settings.diarization.plda
    plda = RecordingPlda(talk(labels), settings, labels)
    x, w, dim = plda.vectors.astype(float), plda.weights, 128

    def plain(speaker):
        others = (labels == speaker) & (np.arange(len(labels)) != 0)
        noise = 1 / w[others].sum() + settings.drift
        gain = settings.between / (settings.between + noise)
        variance = gain * noise + settings.drift + 1 / w[0]
        mean = gain * np.average(x[others], 0, w[others])
        return multivariate_normal(mean, variance / dim).logpdf(x[0]) * settings.dimension / dim

    found = plda.log_likelihoods(labels)[0]
    assert found[0] - found[1] == pytest.approx(plain(0) - plain(1), abs=1e-3)


def test_vbx_posteriors_equal_the_sum_over_all_paths():
    rng, loop = np.random.default_rng(0), 0.6
    likelihoods, pi = rng.random((4, 3)), rng.dirichlet(np.ones(3))
    transitions, wanted = loop * np.eye(3) + (1 - loop) * pi, np.zeros((4, 3))
    for path in np.ndindex(3, 3, 3, 3):
        steps = transitions[path[:-1], path[1:]].prod()
        wanted[range(4), path] += pi[path[0]] * steps * likelihoods[range(4), path].prod()
    np.testing.assert_allclose(forward_backward(likelihoods, pi, loop)[0], wanted / wanted[0].sum())
