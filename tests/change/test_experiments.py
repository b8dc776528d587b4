from itertools import pairwise

import numpy as np
import pytest

from binshift.change.settings import SweepSettings
from binshift.change.sweep import best_threshold, sweep
from binshift.scoring.changes import ChangeScore, score_changes, speaker_changes
from binshift.scoring.significance import LEVEL, compare, resample_f
from binshift.training.simulation.records import RecordSettings, splice_record, trim_silence
from binshift.turns import Turn


def test_only_edge_silence_is_trimmed():
    rng = np.random.default_rng(0)
    speech = np.concatenate([rng.normal(size=1600), np.zeros(3200), rng.normal(size=1600)])
    padded = np.concatenate([rng.normal(0, 1e-3, 4800), speech, np.zeros(999)])
    np.testing.assert_array_equal(trim_silence(padded + 0.5, 35), speech + 0.5)
    assert trim_silence(np.zeros(5000), 35).size == trim_silence(np.zeros(0), 35).size == 0


def test_a_records_turns_are_exact_and_keep_the_mean_length():
    rng = np.random.default_rng(0)
    spk2utt = {str(speaker): [f"{speaker}-{n}" for n in range(9)] for speaker in range(3)}
    sources = {
        utterance: np.full(rng.integers(16_000, 80_000), int(speaker), np.int8)
        for speaker, utterances in spk2utt.items()
        for utterance in utterances
    }
    samples, turns = splice_record(sources, spk2utt, RecordSettings(record_seconds=3000), rng)
    assert all(a.speaker != b.speaker for a, b in pairwise(turns))
    np.testing.assert_allclose(
        speaker_changes(turns) * 16_000, np.flatnonzero(np.diff(samples)) + 1
    )
    assert 3000 <= len(samples) / 16_000 < 3005
    assert 3000 / len(turns) == pytest.approx(6.6, abs=0.5)


def test_the_sweep_finds_the_middle_of_the_best_thresholds():
    positions, gains = np.array([300, 500, 700]), np.array([8, 3.5, 6.5])
    curve = sweep({"a": lambda k: positions[gains > k]}, {"a": np.array([3.0, 7.0])}, range(10))
    assert curve[3] == ChangeScore(reference=2, found=3, linked=2)
    assert best_threshold(curve) == 5


def test_there_are_200_thresholds_from_the_lowest_to_the_highest():
    thresholds = SweepSettings(ml=(45, 200)).thresholds("ml")
    assert (len(set(thresholds)), thresholds[0], thresholds[-1]) == (200, 45, 200)


@pytest.fixture
def record():
    order = np.cumsum(np.random.default_rng(0).integers(1, 40, 4000)) % 40
    return order, {"a": [Turn(5 * n, 5 * n + 5, str(name)) for n, name in enumerate(order)]}


def test_a_gain_spread_over_speakers_is_significant(record):
    _, turns = record
    times = speaker_changes(turns["a"])
    worse = np.sort(np.concatenate([np.delete(times, np.s_[::20]), times[::30] + 2]))
    resampled = resample_f(turns, {"a": worse})
    assert resampled[0] == pytest.approx(score_changes(times, worse).f)
    difference = compare(resample_f(turns, {"a": times}), resampled)
    assert difference.p < LEVEL
    assert 0 < difference.low < difference.points < difference.high
    assert compare(resampled, resampled).p == 1


def test_as_large_a_gain_on_one_speaker_is_not(record):
    order, turns = record
    times = speaker_changes(turns["a"])
    worse = times[(order[1:] != 7) & (order[:-1] != 7)]
    difference = compare(resample_f(turns, {"a": times}), resample_f(turns, {"a": worse}))
    assert difference.points > 2
    assert difference.p > 0.1
