import numpy as np
import pytest

from binshift.core.arrays import unit
from binshift.diarization.exchanges import exchange_evidence
from binshift.diarization.joining import join_alike
from binshift.diarization.settings import GroupingSettings
from binshift.diarization.space import Space
from binshift.diarization.subsegments import Subsegments

SMOOTH, ABRUPT = -4.0, 0.0  # log-odds of a change
SETTINGS = GroupingSettings(
    between=0.125,
    noise=1.28,
    drift=0.017,
    alike=0.35,
    odds=0.12,
    exchanges=0.36,
    fringe=0.1,
    bulk=0.16,
    clarity=0.08,
    crowding=0.09,
)


def talk(order, cosine, clarity=4.5):
    """Turns of four pieces, parted by pauses, but for a "+". Only voices 0 and 1 are alike."""
    rng = np.random.default_rng(0)
    voices = np.eye(200)[:4]
    voices[1] = cosine * voices[0] + np.sqrt(1 - cosine**2) * voices[1]
    labels = np.array([int(mark) for mark in order.replace("+", "")]).repeat(4)
    joined = np.ones(len(labels))
    joined[::4] = [
        before == "+" for before, mark in zip(" " + order, order, strict=False) if mark != "+"
    ]
    vectors = unit(voices[labels] + 0.9 * unit(rng.normal(size=(len(labels), 200))))
    same = np.ones(len(labels))
    return Subsegments(vectors, 1.5 * same, joined, SMOOTH * same, clarity * same), labels


def speakers(pieces, labels, most=None):
    return join_alike(Space.adapted(pieces, SETTINGS, labels), labels, None, 1, most)


def test_alike_voices_are_two_if_they_answer_each_other_and_one_if_they_share_turns():
    assert speakers(*talk("012" * 8, 0.68)).max() == 2
    pieces, labels = talk("0+12" * 8, 0.68)
    np.testing.assert_array_equal(speakers(pieces, labels), labels == 2)


@pytest.mark.parametrize("order", ["0+1+" * 600 + "0", "0+12" * 400, "02" * 8 + "12" * 8])
def test_no_way_of_taking_turns_joins_voices_that_are_not_alike(order):
    pieces, labels = talk(order, 0.0)
    assert speakers(pieces, labels).max() == labels.max()


def test_one_voice_in_two_clusters_is_one_person_even_if_they_only_meet_at_pauses():
    assert speakers(*talk("012" * 8, 0.9)).max() == 1


@pytest.mark.parametrize(("repeats", "people"), [(1, 3), (20, 2)])
def test_a_few_odd_turns_belong_to_someone_who_talks_for_minutes(repeats, people):
    assert speakers(*talk("1212" + "0202" * repeats * 2, 0.5)).max() + 1 == people


@pytest.mark.parametrize(("cosine", "people"), [(0.55, 1), (0.3, 2)])
def test_one_odd_turn_in_a_monologue_is_a_person_only_if_the_voice_is_another(cosine, people):
    assert speakers(*talk("000001000000", cosine)).max() + 1 == people


def test_noise_asks_for_more_likeness():
    counts = [speakers(*talk("02" * 8 + "12" * 8, 0.66, clarity)).max() + 1 for clarity in (3, 6)]
    assert counts == [3, 2]


def test_a_bound_on_the_count_joins_the_likest():
    pieces, labels = talk("012302132031" * 3, 0.45)
    assert speakers(pieces, labels).max() == 3
    np.testing.assert_array_equal(speakers(pieces, labels, most=3), (labels - 1).clip(0))


def test_a_pause_says_little_where_people_pause_inside_their_turns():
    labels, changing = np.tile([0, 1], 20).repeat(4), np.full(160, SMOOTH)
    fluent = exchange_evidence(np.tile([0, 1, 1, 1], 40), changing, labels)[1, 0]
    halting = exchange_evidence(np.tile([0, 1, 0, 0], 40), changing, labels)[1, 0]
    assert fluent == -0.7 and abs(halting) < 0.4


def test_a_heard_change_counts_like_a_pause():
    labels, changing = np.tile([0, 1], 20).repeat(4), np.tile([ABRUPT, *[SMOOTH] * 3], 40)
    assert exchange_evidence(np.ones(160), changing, labels)[1, 0] == -0.7
