import json
import random
from contextlib import suppress
from itertools import pairwise

import numpy as np
import pytest
import srt
import webvtt
from damage import damage

from binshift.errors import BinshiftError
from binshift.formats.attribution import main_speakers
from binshift.formats.transcript import read_transcript
from binshift.turns import Turn

TURNS = [Turn(0, 2, "ann"), Turn(2, 5, "bob"), Turn(3600, 3605, "ann")]
SRT = """\
1
00:00:00,500 --> 00:00:02,400
Hello, <i>Zoë</i>.
A --> B

2
00:00:02,400 --> 00:00:05,000
42

3
00:00:30,000 --> 00:00:32,000
[music]

4
01:00:00,000 --> 01:00:01,000
10:30 -> 11:00, then.
"""
SRT_TEXTS = [
    "ann: Hello, <i>Zoë</i>.\nA --> B",
    "bob: 42",
    "bob: [music]",
    "ann: 10:30 -> 11:00, then.",
]
VTT = """\
WEBVTT - a call

NOTE made by hand

greeting
00:00.500 --> 00:02.400 align:start
Hello.

00:02.400 --> 00:03.000

00:03.000 --> 00:05.000
Hi."""
WORDS = [{"word": "Hello", "start": 0.5, "end": 0.5}, {"word": "hi", "start": 2.1, "end": 2.4}]
WHISPER = json.dumps({"language": "en", "segments": [{"start": 0.5, "end": 2.4, "words": WORDS}]})


@pytest.fixture
def labelled(tmp_path):
    def label(text):
        (tmp_path / "words").write_bytes(text.encode())
        return read_transcript(tmp_path / "words").labelled(TURNS)

    return label


@pytest.mark.parametrize(
    "text", [SRT, SRT.rstrip(), "\ufeff" + SRT.replace("\n", "\r\n"), SRT.replace(",0", ".0")]
)
def test_srt(labelled, text):
    cues = list(srt.parse(labelled(text)))
    assert [cue.content for cue in cues] == SRT_TEXTS
    assert [(c.start, c.end) for c in cues] == [(c.start, c.end) for c in srt.parse(SRT)]


def test_srt_without_numbers_or_blank_lines(labelled):
    text = "0:00:00,5 --> 0:00:01\n{}Hello.\n0:00:03 --> 0:00:04\n{}Hi."
    assert labelled(text.format("", "")) == text.format("ann: ", "bob: ")


def test_vtt_gains_voices_and_nothing_else(labelled):
    result = labelled(VTT)
    assert result == VTT.replace("Hello", "<v ann>Hello").replace("Hi", "<v bob>Hi")
    assert [cue.voice for cue in webvtt.from_string(result)] == ["ann", None, "bob"]


def test_whisper_segments_and_words(labelled):
    result = json.loads(labelled(WHISPER))
    (segment,) = result["segments"]
    assert (result["language"], segment["speaker"]) == ("en", "ann")
    assert segment["words"] == [WORDS[0] | {"speaker": "ann"}, WORDS[1] | {"speaker": "bob"}]


@pytest.mark.parametrize(
    ("key", "segment"),
    [
        ("transcription", {"offsets": {"from": 2500, "to": 4000}}),
        ("chunks", {"timestamp": [3, None]}),
    ],
)
def test_whisper_cpp_and_hugging_face(labelled, key, segment):
    assert json.loads(labelled(json.dumps({key: [segment]}))) == {
        key: [segment | {"speaker": "bob"}]
    }


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Just words.", "words: no timed lines"),
        (SRT.replace("400 --> 00:00:05", "400 -> 00:00:05"), "words:7: expected times like"),
        ("call 1 0.5 0.2 yes\ncall 1 0,9 0.2 no\n", "words:2: the start must be in seconds"),
        (WHISPER[:-5], "not Whisper's JSON"),
        ('{"text": "hi"}', 'a list of "segments"'),
        ('{"segments": [{"start": "0:01", "end": 2}]}', "segment 1 needs a start"),
        ("[" * 100_000, "not Whisper's JSON"),
    ],
    ids=range(7),
)
def test_bad_transcripts_are_refused(labelled, text, cause):
    with pytest.raises(BinshiftError, match=cause):
        labelled(text)


@pytest.mark.parametrize("text", [SRT, VTT, WHISPER], ids=["srt", "vtt", "json"])
def test_damaged_transcripts_are_labelled_or_refused(labelled, text):
    rng, results = random.Random(0), []
    for _ in range(300):
        with suppress(BinshiftError):
            results.append(labelled(damage(text, rng)).encode())
    assert results and all(b"ann" in result or b"bob" in result for result in results)


def test_the_main_speaker_has_the_most_time():
    rng = np.random.default_rng(0)
    edges = np.sort(rng.uniform(0, 100, 80))
    turns = [Turn(a, b, rng.choice(list("abc"))) for a, b in pairwise(edges)]
    stretches = np.sort(rng.uniform(edges[0], edges[-1], (50, 2)))

    def spoken(speaker, start, end):
        return sum(max(min(b, end) - max(a, start), 0) for a, b, who in turns if who == speaker)

    expected = [max("abc", key=lambda speaker: spoken(speaker, *times)) for times in stretches]
    assert main_speakers(stretches, turns) == expected


def test_a_line_in_a_pause_goes_to_the_nearest_speaker():
    assert main_speakers([(5.5, 6), (20, 21), (3000, 3001)], TURNS) == ["bob", "bob", "ann"]
    assert main_speakers([(0, 1)], []) == [None]
    assert main_speakers([], TURNS) == []
