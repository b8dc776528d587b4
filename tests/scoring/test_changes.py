import numpy as np
import pytest

from binshift.scoring.changes import (
    ChangeScore,
    link_changes,
    placement,
    position_errors,
    score_changes,
    speaker_changes,
)
from binshift.turns import Turn


@pytest.mark.parametrize("seed", range(20))
def test_links_equal_zdanskys_rule_written_plainly(seed):
    rng = np.random.default_rng(seed)
    true, found = (np.unique(rng.integers(0, 400, rng.integers(1, 30))) for _ in range(2))
    distances = np.abs(true[:, None] - found)
    expected = [
        (i, j)
        for i, j in enumerate(distances.argmin(axis=1))
        if distances[:, j].argmin() == i and distances[i, j] < 10
    ]
    assert list(zip(*link_changes(true / 10, found / 10), strict=True)) == expected


def test_rates():
    score = score_changes([1.3, 5, 9, 20], [2.3, 4.9, 5.2, 9.5, 30])  # 2.3 is a whole second off
    assert score == ChangeScore(reference=4, found=5, linked=2)
    assert (score.recall, score.precision) == (50, 40)
    assert score.f == pytest.approx(2 * 50 * 40 / 90)
    assert score + ChangeScore(1, 1, 1) == ChangeScore(5, 6, 3)


def test_empty_lists():
    assert score_changes([], []).f == 100
    assert score_changes([1], []).f == score_changes([], [1]).f == 0
    assert np.isnan(placement(position_errors([], [])).two_thirds_ms)


def test_placement():
    true = 10.0 * np.arange(1, 61)
    placed = placement(position_errors(true, true + 0.005 * np.arange(60)))
    assert placed.two_thirds_ms == pytest.approx(195)
    assert placed.ninety_five_ms == pytest.approx(280)
    assert placed.within_10_ms == pytest.approx(100 * 2 / 60)


def test_changes_of_speaker_in_turns():
    turns = [
        Turn(1, 4, "a"),
        Turn(5, 8, "a"),  # a pause is no change
        Turn(5, 6, "b"),  # nor is a reply within another's turn
        Turn(10, 14, "b"),
        Turn(13, 20, "c"),
        Turn(25, 25, "a"),
    ]
    assert speaker_changes(turns[::-1]).tolist() == speaker_changes(turns).tolist() == [9, 13]
