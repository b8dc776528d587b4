import numpy as np
import pytest
from pools import PSI, draw_pool, same_groups
from scipy.stats import multivariate_normal

from binshift.core.arrays import unit
from binshift.scoring.purity import purity
from binshift.speakers.contact import join_touching
from binshift.speakers.groups import merge_groups, reassign, same_speaker
from binshift.speakers.pool import adapt, cluster_pool, weigh_clips
from binshift.speakers.sessions import clean_directions
from binshift.speakers.settings import PoolBandSettings

CLEAR = np.linspace(8, 2, 60)


def test_ratio_of_two_groups_equals_that_of_the_joint_densities():
    x = draw_pool([5])[0].astype(float)
    weights, side, drift = np.array([1, 0.5, 2, 1, 0.3]), np.array([0, 0, 0, 1, 1]), 0.1
    together = side[:, None] == side
    noise = np.diag(1 / weights) + drift * together
    expected = sum(
        multivariate_normal(cov=noise + psi).logpdf(column)
        - multivariate_normal(cov=noise + psi * together).logpdf(column)
        for psi, column in zip(PSI, x.T, strict=True)
    )
    a, b = ((weights[side == n] @ x[side == n], weights[side == n].sum()) for n in (0, 1))
    assert same_speaker(*a, *b, PSI, drift) == pytest.approx(expected)


@pytest.mark.parametrize(
    "sizes", [[1], [2], [1, 1], [200], [1] * 40, [25] * 80, [300, 100, 5, *[2] * 20, *[1] * 40]]
)
def test_one_setting_serves_every_population(sizes):
    x, truth = draw_pool(sizes, psi=CLEAR)
    assert same_groups(cluster_pool(x, CLEAR, PoolBandSettings()), truth)


def test_no_clips_and_identical_clips():
    assert cluster_pool(np.zeros((0, 60)), CLEAR, PoolBandSettings()).size == 0
    copies = draw_pool([1], psi=CLEAR)[0].repeat(3000, axis=0)
    assert not cluster_pool(copies, CLEAR, PoolBandSettings()).any()


def test_adaptation_learns_a_nuisance_that_training_never_saw():
    x, truth = draw_pool([30] * 60)
    x[:, 0] += np.random.default_rng(0).normal(0, 4, len(x))
    clips = adapt(weigh_clips(x, PSI, None), truth, PoolBandSettings(spread=1.0))
    sums, counts = clips.totals(truth)
    spread = np.linalg.eigvalsh(np.cov((clips.vectors - (sums / counts[:, None])[truth]).T))
    assert spread.max() < 1.3  # it was 17


def test_durations_keep_short_clips_from_becoming_speakers():
    x, truth = draw_pool([20] * 10, psi=CLEAR)
    seconds = np.where(np.arange(len(x)) % 4, 2.5, 0.5)
    x += np.random.default_rng(0).normal(0, 1.8, x.shape) * (seconds < 1)[:, None]
    informed, blind = (cluster_pool(x, CLEAR, PoolBandSettings(), s) for s in (seconds, None))
    assert purity(truth, informed).k > max(99, purity(truth, blind).k)


def test_misplaced_clips_move_home_and_a_stranger_leaves():
    x, truth = draw_pool([10, 10, 1], psi=CLEAR)
    labels = truth % 2
    labels[:3] ^= 1
    assert same_groups(reassign(weigh_clips(x, CLEAR, None), labels, 0.03, 0.0), truth)


def test_halves_of_a_speaker_are_joined_by_contact_and_speakers_are_not():
    x, truth = draw_pool([40] * 5)
    halves = 2 * truth + np.arange(len(x)) % 2
    assert same_groups(join_touching(weigh_clips(x, PSI, None), halves, PoolBandSettings()), truth)


def test_groups_of_one_source_never_merge_even_through_a_third():
    x, _ = draw_pool([30])
    sources = np.array([0, 0, 1, 1, 2, 2])
    people = merge_groups(weigh_clips(x, PSI, None), np.arange(30) % 6, 0.03, 0.0, sources)[:6]
    assert len(set(zip(people, sources, strict=True))) == 6
    assert len(set(people)) < 4


def test_a_small_second_sitting_joins_its_speaker_and_strangers_stay_apart():
    x, truth = draw_pool([24] * 12 + [4, 4], psi=CLEAR)
    later = np.flatnonzero(truth == np.bincount(truth).argmax())[:6]
    x[later] += np.random.default_rng(0).normal(0, 1.5, 60).astype(np.float32)
    assert not same_groups(cluster_pool(x, CLEAR, PoolBandSettings(discount=0.0)), truth)
    assert same_groups(cluster_pool(x, CLEAR, PoolBandSettings(discount=0.0, alike=0.37)), truth)


def test_cosines_between_sittings_do_not_shrink_with_noise_or_few_clips():
    rng = np.random.default_rng(0)
    first, other = unit(rng.normal(size=(2, 2000)))
    voices, labels = np.array([first, unit(first + other)]), np.repeat([0, 1], [5, 40])
    clips = unit(voices[labels] + 1.5 * unit(rng.normal(size=(45, 2000))))
    a, b = clean_directions(clips, rng.uniform(0.5, 2, 45), labels)
    assert a @ b == pytest.approx(voices[0] @ voices[1], abs=0.04)


def test_a_person_with_two_clips_is_not_taken_for_part_of_one_with_hundreds():
    x, truth = draw_pool([300] * 4 + [2], psi=CLEAR)
    assert same_groups(cluster_pool(x, CLEAR, PoolBandSettings(alike=0.37)), truth)
