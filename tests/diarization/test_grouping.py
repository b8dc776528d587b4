from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from scipy.stats import multivariate_normal

from binshift.clustering.labels import renumber, sum_by_label
from binshift.clustering.viterbi import viterbi
from binshift.core.arrays import unit
from binshift.diarization.merging import merge_clusters, pair_odds
from binshift.diarization.settings import GroupingSettings
from binshift.diarization.space import Subsegments
from binshift.diarization.speaker_clustering import SpeakerCount, cluster_subsegments


def subsegments(vectors, seconds, joined):
    return Subsegments(vectors, seconds, joined, 0 * joined - 2, 0 * joined + 4.5)


def conversation(shares, size, seed=0):
    rng = np.random.default_rng(seed)
    truth = np.repeat(rng.choice(len(shares), size // 2, p=np.divide(shares, sum(shares))), 2)
    seconds = rng.uniform(0.8, 2.2, size)
    voices, room = unit(rng.normal(size=(len(shares), 200))), unit(rng.normal(size=200))
    noise = unit(rng.normal(size=(size, 200))) / np.sqrt(seconds)[:, None]
    vectors = unit(voices[truth] + 0.7 * room + 0.8 * noise)
    return subsegments(vectors, seconds, np.arange(size) % 2.0), renumber(truth)


@pytest.mark.parametrize(
    ("shares", "size"),
    [([1], 2), ([1], 100), ([1, 1], 30), ([30, 1], 200), ([1] * 8, 200), ([1] * 12, 1500)],
)
def test_finds_the_speakers_whatever_their_number_and_shares(shares, size):
    pieces, truth = conversation(shares, size)
    labels = cluster_subsegments(pieces, GroupingSettings(), SpeakerCount()).labels
    np.testing.assert_array_equal(labels, truth)


@pytest.mark.parametrize(
    ("size", "wanted"), [(6, 6), (60, 1), (60, 2), (60, 9), (500, 40), (900, 300), (410, 410)]
)
def test_a_given_count_is_met(size, wanted):
    pieces, _ = conversation([1, 1, 1, 1], size)
    labels = cluster_subsegments(pieces, GroupingSettings(), SpeakerCount(wanted, wanted)).labels
    assert len(set(labels)) == wanted


def test_a_large_given_count_finds_the_speakers_of_a_long_recording():
    pieces, truth = conversation([1] * 30, 2000)
    labels = cluster_subsegments(pieces, GroupingSettings(), SpeakerCount(30, 30)).labels
    np.testing.assert_array_equal(labels, truth)


@pytest.mark.parametrize("seed", range(5))
def test_merging_equals_scoring_every_pair_afresh_each_time(seed):
    rng, model = np.random.default_rng(seed), (0.2, 0.03, 20.0)
    weights, links = rng.uniform(0.5, 5, 40), rng.exponential(0.2, (40, 40))
    sums, links = unit(rng.normal(size=(40, 6))) * weights[:, None], links + links.T

    def arrays(labels):
        total, ties = sum_by_label(sums, labels), sum_by_label(links, labels)
        return total @ total.T, np.bincount(labels, weights), sum_by_label(ties.T, labels)

    labels = np.arange(40)
    for fewest in range(39, 0, -1):
        a, b = divmod(pair_odds(*arrays(labels), model).argmax(), fewest + 1)
        labels = renumber(np.where(labels == a, b, labels))
        owner = merge_clusters(*arrays(np.arange(40)), model, -np.inf, fewest)
        np.testing.assert_array_equal(renumber(owner), labels)


def test_two_clusters_merge_at_the_ratio_of_the_gaussian_densities():
    means, weights = np.random.default_rng(0).normal(size=(2, 5)), np.array([3.0, 0.7])
    between, drift = 0.8, 0.1
    own = np.diag(1 / weights + drift)
    ratio = sum(
        sign * multivariate_normal(cov=own + between * shared).logpdf(means.T).sum()
        for sign, shared in ((1, np.ones((2, 2))), (-1, np.eye(2)))
    )
    sums = means * weights[:, None]
    for margin, clusters in ((-1e-6, 1), (1e-6, 2)):
        arrays = sums @ sums.T / 5, weights.copy(), np.zeros((2, 2))
        owner = merge_clusters(*arrays, (between, drift, 5.0), ratio + margin, 1)
        assert len(set(owner)) == clusters


@pytest.mark.parametrize("seed", range(5))
def test_viterbi_equals_trying_every_path(seed):
    rng = np.random.default_rng(seed)
    scores, costs = rng.normal(size=(7, 3)), rng.uniform(0, 2, 7)

    def total(path):
        return scores[np.arange(7), path].sum() - costs[1:] @ (np.diff(path) != 0)

    assert tuple(viterbi(scores, costs)) == max(product(range(3), repeat=7), key=total)


@pytest.mark.parametrize(("odd_pieces", "speakers"), [(4, 1), (40, 2)])
def test_a_similar_voice_must_say_more_than_a_sentence_to_be_a_speaker(odd_pieces, speakers):
    rng = np.random.default_rng(0)
    voice, other = unit(rng.normal(size=(2, 200)))
    voices = np.array([voice, unit(voice + 1.4 * other)])[np.repeat([0, 1], [40, odd_pieces])]
    vectors = unit(voices + 0.5 * unit(rng.normal(size=voices.shape)))
    pieces = subsegments(vectors, np.full(len(vectors), 1.5), np.zeros(len(vectors)))
    for brevity, expected in ((0, 2), (0.08, speakers)):
        labels = cluster_subsegments(
            pieces, GroupingSettings(brevity=brevity), SpeakerCount()
        ).labels
        assert len(set(labels)) == expected


@pytest.mark.parametrize(("emphasis", "speakers"), [(0, 1), (1, 2)])
def test_what_two_voices_share_outside_the_speaker_space_does_not_join_them(emphasis, speakers):
    rng = np.random.default_rng(0)
    between = np.diag(np.arange(200) < 100) / 100
    voices = unit(np.hstack([unit(rng.normal(size=(2, 100))), np.full((2, 100), 0.17)]))
    vectors = unit(voices.repeat(40, axis=0) + 0.3 * unit(rng.normal(size=(80, 200))))
    pieces, settings = subsegments(vectors, np.full(80, 1.5), np.zeros(80)), GroupingSettings()
    grouping = cluster_subsegments(
        pieces, replace(settings, emphasis=emphasis), SpeakerCount(), between
    )
    assert len(set(grouping.labels)) == speakers


def test_an_hour_of_replies_without_a_pause_keeps_two_similar_voices_apart():
    rng = np.random.default_rng(0)
    voices = unit(unit(rng.normal(size=(2, 200))) + 0.9 * unit(rng.normal(size=200)))
    truth = np.arange(2400) // 4 % 2
    vectors = unit(voices[truth] + 0.6 * unit(rng.normal(size=(2400, 200))))
    pieces = subsegments(vectors, np.full(2400, 1.5), np.ones(2400))
    labels = cluster_subsegments(pieces, GroupingSettings(), SpeakerCount()).labels
    np.testing.assert_array_equal(labels, truth)
