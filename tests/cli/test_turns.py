import pickle
from itertools import pairwise

import numpy as np
import pytest

from binshift.turns import Turn, Turns

A, B, C, D = Turn(0, 4, "a"), Turn(1, 2, "b"), Turn(3, 6, "b"), Turn(7, 8, "a")
TURNS = Turns([A, B, C, D], "call", 9.0, {A: 0.9, B: 0.2, C: 0.7, D: 0.8}, {"a": [1], "b": [2]})


@pytest.mark.parametrize(
    "make",
    [
        lambda turns: turns[1:3],
        lambda turns: turns[1:2] + turns[2:3],
        lambda turns: turns[1:3].copy(),
        lambda turns: pickle.loads(pickle.dumps(turns[1:3])),
    ],
)
def test_a_part_knows_its_recording(make):
    part = make(TURNS)
    assert part == [B, C] and part.speakers == ["b"]
    assert (part.recording, part.duration, part.confidence[part[1]]) == ("call", 9.0, 0.7)


def test_renaming_carries_confidence_and_embeddings():
    named = TURNS.renamed({"a": "Ann"})
    assert named.speakers == ["Ann", "b"] and named.embeddings == {"Ann": [1], "b": [2]}
    assert [named.confidence[turn] for turn in named] == [0.9, 0.2, 0.7, 0.8]


def test_exclusive():
    turns = TURNS.exclusive()
    assert turns == [(0, 3.5, "a"), (3.5, 6, "b"), D]
    assert [turns.confidence[turn] for turn in turns] == [0.9, 0.7, 0.8]


@pytest.mark.parametrize("seed", range(20))
def test_exclusive_turns_cover_the_same_speech_once(seed):
    random = np.random.default_rng(seed)
    rows = random.integers([0, 1, 0], [60, 12, 4], (20, 3)).tolist()
    turns = Turns(sorted(Turn(start, start + length, str(who)) for start, length, who in rows))
    alone = turns.exclusive()
    assert all(one.start < one.end <= other.start for one, other in pairwise(alone))
    assert np.array_equal(alone.speaking(8000), turns.speaking(8000) > 0)
    for start, end, speaker in alone:
        assert any(t.start <= start and end <= t.end and t.speaker == speaker for t in turns)


def test_annotation_keeps_two_speakers_of_one_interval():
    pytest.importorskip("pyannote.core")
    turns = TURNS + [Turn(7, 8, "b")]  # noqa: RUF005
    annotation = turns.to_annotation()
    assert annotation.uri == "call"
    assert [(*span, who) for span, _, who in annotation.itertracks(yield_label=True)] == turns
