from itertools import pairwise

import numpy as np
import pytest

from binshift.training.simulation.activity import spoken_spans
from binshift.training.simulation.turn_taking import Manners, take_turns


def talk(seed, **manners):
    """Speaker, start, end and samples of each turn. An utterance has a pause in its middle."""
    rng = np.random.default_rng(seed)
    utterance = (rng.normal(size=48_000) * np.repeat([1, 1e-4, 1], 16_000)).astype(np.float32)
    voices = dict.fromkeys("abcd", [utterance] * 60)
    turns = take_turns(voices, 150, Manners(False, 0, 0, **manners), rng)
    return [(name, start, start + len(speech), speech) for name, start, speech in turns]


@pytest.mark.parametrize("seed", range(3))
def test_asides_fall_inside_anothers_turn_and_nobody_overlaps_themself(seed):
    def overlaps(turns):
        return [(a[0], b[0]) for a in turns for b in turns if a[1] < b[1] < a[2]]

    assert not overlaps(talk(seed))
    pairs = overlaps(talk(seed, asides=0.3))
    assert len(pairs) > 15 and all(first != second for first, second in pairs)


@pytest.mark.parametrize("seed", range(3))
def test_fluent_speakers_neither_pause_nor_follow_themselves(seed):
    turns = talk(seed, fluent=True)
    assert all(a[0] != b[0] for a, b in pairwise(turns))
    assert all(len(spoken_spans(speech, 0.3)) == 1 for *_, speech in turns)


@pytest.mark.parametrize("seed", range(3))
def test_a_hosts_guests_come_one_after_another(seed):
    guests = [name for name, *_ in talk(seed, hosted=True) if name != "a"]
    assert guests == sorted(guests) and set(guests) == set("bcd")
