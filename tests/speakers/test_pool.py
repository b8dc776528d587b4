import numpy as np
import pytest
from pools import PSI, draw_pool, same_groups
from scipy.stats import gamma

from binshift.scoring.purity import purity
from binshift.speakers.clips import Clips, adapt, reassign
from binshift.speakers.external import cluster_by_cosine
from binshift.speakers.pool import cluster_pool
from binshift.speakers.sessions import same_speaker
from binshift.speakers.settings import PoolBandSettings
from binshift.speakers.size_prior import SizePrior

CLEAR = np.linspace(6, 1, 150)
SETTINGS = PoolBandSettings()
ZIPF = np.maximum(200 // np.arange(1, 81), 1)


def equal_clips(vectors, psi):
    return Clips(vectors, np.ones(len(vectors), np.float32), psi)


def in_sessions(sizes, correlation, clips_a_session, seed=0):
    """Each speaker's sessions are correlated; PLDA's psi is that of a session."""
    rng, speakers = np.random.default_rng(seed), np.repeat(np.arange(len(sizes)), sizes)
    places = np.concatenate([np.arange(size) // clips_a_session for size in sizes])
    sessions = np.unique(speakers * 1000 + places, return_inverse=True)[1]
    voices, rooms, noise = rng.normal(size=(3, len(speakers), len(CLEAR)))
    centres = correlation**0.5 * voices[speakers] + (1 - correlation) ** 0.5 * rooms[sessions]
    return (centres * np.sqrt(CLEAR) + noise).astype(np.float32), speakers, sessions


@pytest.mark.parametrize(
    "sizes", [[1], [2], [1, 1], [1500], [1] * 30, [25] * 80, ZIPF, [300] * 4 + [2], [24] * 40 + [1]]
)
def test_one_setting_serves_every_population(sizes):
    x, truth = draw_pool(sizes, psi=CLEAR)
    assert same_groups(cluster_pool(x, CLEAR, SETTINGS), truth)


def test_no_clips_and_identical_clips():
    assert cluster_pool(np.zeros((0, 150)), CLEAR, SETTINGS).size == 0
    copies = draw_pool([1], psi=CLEAR)[0].repeat(5000, axis=0)
    assert not cluster_pool(copies, CLEAR, SETTINGS).any()


@pytest.mark.parametrize("sizes", [ZIPF, [30] * 20, [45]])
def test_sessions_are_joined_whatever_the_shape_of_the_pool(sizes):
    x, truth, sessions = in_sessions(sizes, 0.85, 15)
    assert purity(truth, cluster_pool(x, CLEAR, SETTINGS)).k > 99 > purity(truth, sessions).k


@pytest.mark.parametrize("clips", [1, 20])
def test_the_correlation_of_sessions_does_not_depend_on_their_clips(clips):
    x, _, sessions = in_sessions([2 * clips] * 100, 0.6, clips)
    own = np.arange(200)
    a, b, scores = same_speaker(equal_clips(x, CLEAR), sessions).candidates(own, own)
    assert scores[(a != b) & (a // 2 == b // 2)].mean() == pytest.approx(0.6, abs=0.03)


def test_what_all_speakers_share_does_not_join_them():
    x, truth = draw_pool([12] * 20, psi=CLEAR / 2)
    x += np.random.default_rng(1).normal(0, np.sqrt(CLEAR / 2)).astype(np.float32)
    assert same_groups(cluster_pool(x, CLEAR, SETTINGS), truth)


def test_size_prior_is_the_ratio_of_gamma_densities_of_log_size():
    prior, n, m = SizePrior(20.0, 3.0), 4, 15

    def g(size):
        return gamma.logpdf(size, 3, scale=20 / 3) + np.log(size)

    assert prior.log_odds(n, m) == pytest.approx(g(n + m) + g(20) - g(n) - g(m))
    even, heavy = (SizePrior.fit(np.arange(80).repeat(sizes)) for sizes in (25, ZIPF))
    assert even.shape > 10 and heavy.shape < 1.5


@pytest.mark.parametrize("jitter", [0, 0.1])
@pytest.mark.parametrize("copied", [400, 1000])
def test_copies_change_nothing(copied, jitter):
    x, _ = draw_pool([20] * 50, psi=CLEAR / 6)
    copies = x[:copied] + np.random.default_rng(0).normal(0, jitter, x[:copied].shape)
    for cluster in (
        lambda vectors: cluster_pool(vectors, CLEAR / 6, SETTINGS),
        lambda vectors: cluster_by_cosine(vectors, None),
    ):
        once = cluster(x)
        assert cluster(np.concatenate([x, copies])).tolist() == [*once, *once[:copied]]


def test_a_given_number_of_speakers_is_met_along_the_true_divisions():
    x, truth, sessions = in_sessions([20] * 6, 0.75, 10)
    found = {n: cluster_pool(x, CLEAR, SETTINGS, num_speakers=n) for n in (1, 4, 6, 12, 50, 500)}
    assert [len(set(labels)) for labels in found.values()] == [1, 4, 6, 12, 50, 120]
    assert same_groups(found[6], truth) and same_groups(found[12], sessions)
    assert purity(truth, found[4]).asp == purity(truth, found[50]).acp == pytest.approx(100)


@pytest.mark.parametrize("sizes", [[1] * 30, [9, 4, 1], [20] * 20])
def test_long_external_embeddings(sizes):
    x, truth = draw_pool(sizes, psi=np.full(1024, 2.0))
    assert same_groups(cluster_by_cosine(x, None), truth)


def test_adaptation_learns_a_within_speaker_direction_that_training_never_saw():
    x, truth = draw_pool([30] * 60)
    x[:, 0] += np.random.default_rng(0).normal(0, 4, len(x))
    clips = adapt(equal_clips(x, PSI), truth)
    spread = np.linalg.eigvalsh(np.cov((clips.vectors - clips.means(truth)[truth]).T))
    assert spread.max() < 1.6  # it was 17


def test_durations_keep_short_clips_from_becoming_speakers():
    x, truth = draw_pool([20] * 10, psi=CLEAR / 3)
    seconds = np.where(np.arange(len(x)) % 4, 2.5, 0.4)
    x += np.random.default_rng(0).normal(0, 2, x.shape) * (seconds < 1)[:, None]
    assert purity(truth, cluster_pool(x, CLEAR / 3, SETTINGS, seconds)).k > 99


def test_misplaced_clips_move_home_and_a_stranger_leaves():
    x, truth = draw_pool([10, 10, 1], psi=CLEAR)
    labels = truth % 2
    labels[:3] ^= 1
    assert same_groups(reassign(equal_clips(x, CLEAR), labels, 0.0), truth)
