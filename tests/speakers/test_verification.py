"""Verification, identification and linking, on vectors that are drawn."""

import numpy as np
import pytest

from binshift.embedding.backend import Backend
from binshift.model import BUNDLED
from binshift.speakers.calibration import read_calibration
from binshift.speakers.embeddings import BandEmbeddings, concatenate
from binshift.speakers.known import STRANGER, KnownSpeakers, identify, recognise
from binshift.speakers.linking import link, pair_log_odds
from binshift.speakers.verification import Verifier, trial_features
from binshift.turns import stranger_names

DIM = 200
PLAIN = Backend(np.zeros(DIM), np.eye(DIM), None)
VERIFIER = Verifier(PLAIN, PLAIN, read_calibration(BUNDLED).plain_weights)
WIDE, NARROW = np.random.default_rng(0).normal(size=(2, 40, DIM))


def heard(people, rng, noise=0.5, calls=False, room=0.0, seconds=20.0):
    wide, narrow = (
        band[people] + room + noise * rng.normal(size=(len(people), DIM)) for band in (WIDE, NARROW)
    )
    return BandEmbeddings(
        wide, narrow, np.resize(calls, len(people)), np.full(len(people), seconds)
    )


def known_of(people, rng, **conditions):
    return KnownSpeakers([f"p{n}" for n in people], heard(people, rng, **conditions), VERIFIER)


@pytest.mark.parametrize("sizes", [(1, 1), (1, 2), (2, 2), (5, 1), (4, 6)])
def test_the_features_equal_their_definitions(sizes):
    rng = np.random.default_rng(sum(sizes))
    a, b = (
        VERIFIER.speaker_set(heard(rng.choice(8, n, False), rng, calls=rng.random(n) < 0.4))
        for n in sizes
    )

    def cosine(x, i, y, j):
        calls = x.is_narrow[i] or y.is_narrow[j]
        return x.narrow[i] @ y.narrow[j] if calls else x.wide[i] @ y.wide[j]

    def with_others(x, i, y, j):
        return [cosine(x, i, y, k) for k in range(len(y.seconds)) if k != j]

    found = trial_features(a, b)
    for i, j in np.ndindex(sizes):
        rivals = with_others(a, i, b, j), with_others(b, j, a, i)
        own = with_others(a, i, a, i), with_others(b, j, b, j)
        second, best = sorted([0, 0, *rivals[0], *rivals[1]])[-2:]
        expected = {
            "cosine": cosine(a, i, b, j),
            "best_rival": best,
            "second_rival": second,
            "mean_rival": sum(np.mean(side) for side in rivals if side),
            "own_cohort": sum(np.mean(side) for side in own if side),
            "two_bands": float(a.is_narrow[i] != b.is_narrow[j]),
        }
        for name, value in expected.items():
            assert getattr(found, name)[i, j] == pytest.approx(value, abs=1e-5), name


def test_a_room_that_makes_all_voices_alike_names_no_stranger():
    rng = np.random.default_rng(1)
    room = 1.1 * rng.normal(size=DIM)
    known, talkers = known_of([0, 1, 2], rng, room=room), heard([1, 7, 8], rng, room=room)
    assert identify(known.log_odds(talkers)).tolist() == [1, STRANGER, STRANGER]
    # The strangers' cosines are as high as this known person's, from somewhere else.
    known, talkers = known_of([0, 1, 2], rng), heard([1, 7, 8], rng, noise=1.3)
    assert identify(known.log_odds(talkers)).tolist() == [1, STRANGER, STRANGER]


def test_a_person_known_by_telephone_is_matched_in_the_narrow_band_only():
    rng = np.random.default_rng(2)
    known, talker = known_of([0, 1], rng, calls=[True, False]), heard([0], rng)
    assert identify(known.log_odds(talker._replace(narrow=-talker.narrow))) == [STRANGER]
    assert identify(known.log_odds(talker)) == [0]
    assert known.log_odds(talker._replace(wide=-talker.wide)).argmax() == 0


def recognised(truth, labels, **count):
    rng = np.random.default_rng(3)
    clips = heard(np.repeat(truth, 8), rng, noise=1.2, seconds=2.5)
    found, names = recognise(known_of([0, 1, 2, 3], rng), clips, np.repeat(labels, 8), **count)
    assert (found.reshape(-1, 8) == found[::8, None]).all()
    return [names.get(label, label) for label in found[::8].tolist()]


def test_known_voices_mend_the_clusters():
    assert recognised([0, 1, 2, 9], [0, 0, 1, 2]) == ["p0", "p1", "p2", 3]
    assert recognised([0, 0, 9, 9], [0, 1, 2, 3]) == ["p0", "p0", 1, 2]
    assert recognised([0, 0, 9, 9], [0, 0, 1, 1]) == ["p0", "p0", 1, 1]


def test_mending_keeps_to_a_given_count():
    assert len(set(recognised([0, 1, 9], [0, 0, 1], most=2))) == 2
    assert len(set(recognised([0, 0, 9], [0, 1, 2], fewest=3))) == 3
    assert recognised([0, 1, 2, 2], [0, 0, 1, 2], fewest=3, most=3) == ["p0", "p1", "p2", "p2"]


def test_strangers_are_numbered_after_the_samples():
    assert next(stranger_names(["Ann", "speaker2", "Speaker11", "speaker 40"])) == "speaker12"


@pytest.mark.parametrize("seed", range(5))
def test_linking_finds_the_people_in_any_order_and_any_bands(seed):
    rng = np.random.default_rng(seed)
    people = [rng.choice(12, rng.integers(1, 5), False) for _ in range(9)]
    sets = [VERIFIER.speaker_set(heard(own, rng, 0.3, rng.random() < 0.3)) for own in people]
    truth = np.concatenate(people)
    labels = link(sets, np.full(len(truth), STRANGER), VERIFIER)
    assert ((labels[:, None] == labels) == (truth[:, None] == truth)).all()
    before = pair_log_odds(sets[:-1], VERIFIER)
    after = pair_log_odds(sets, VERIFIER)[: len(before), : len(before)]
    assert after == pytest.approx(before, abs=1e-3)


def test_linking_never_joins_two_of_one_recording_or_two_known_people():
    rng = np.random.default_rng(0)
    parts = [heard(own, rng, 0.3) for own in ([0, 0, 1], [0, 2], [2, 3], [3, 4])]
    people = np.full(len(concatenate(parts).seconds), STRANGER)
    people[[4, 5, 6]] = 0, 1, 2
    labels = link([VERIFIER.speaker_set(part) for part in parts], people, VERIFIER)
    assert labels[0] != labels[1] and labels[3] in labels[:2]
    assert labels[4] != labels[5] and labels[6] == labels[7]
