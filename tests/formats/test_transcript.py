import json
import random
import re
from contextlib import suppress
from itertools import pairwise

import numpy as np
import pytest
import srt
import webvtt
from damage import damage

from binshift.errors import BinshiftError
from binshift.formats.attribution import main_speakers
from binshift.formats.transcript import TRANSCRIPT_FORMATS, read_transcript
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
CTM = ";; a call\ncall B 3.0 0.4 hi\ncall A 0.5 0.4 hello 0.9\n"


@pytest.fixture
def labelled(tmp_path):
    def label(text, format=None):
        (tmp_path / "words").write_bytes(text.encode())
        return read_transcript(tmp_path / "words").labelled(TURNS, format)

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


@pytest.mark.parametrize("text", [SRT, VTT, WHISPER, CTM], ids=["srt", "vtt", "json", "ctm"])
def test_damaged_transcripts_are_labelled_or_refused(labelled, text):
    rng, results = random.Random(0), []
    for _ in range(300):
        with suppress(BinshiftError):
            labelled(damaged := damage(text, rng), rng.choice(list(TRANSCRIPT_FORMATS))).encode()
            results.append(labelled(damaged).encode())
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


def cues(*texts):
    return "\n".join(
        f"{n + 1}\n00:00:0{2 * n},000 --> 00:00:0{2 * n + 2},000\n{text}\n"
        for n, text in enumerate(texts)
    )


@pytest.mark.parametrize(
    "texts",
    [
        ("speaker2: Hello.", "Hi."),
        ("[SPEAKER_07]: Hello.", "(speaker 0) Hi."),
        ("bob: Hello.", "Hi."),
        ("Dr. Zoë Lee: Hello.", "Guest: Hi."),
        ("<v.loud Zoë>Hello.</v>", "Speaker 1: speaker2: Hi."),
    ],
)
def test_an_earlier_label_is_replaced(labelled, texts):
    assert labelled(cues(*texts)) == cues("ann: Hello.", "bob: Hi.")


@pytest.mark.parametrize("texts", [("Note: hot", "Yes."), ("Step 1: mix", "Step 2: bake")])
def test_text_with_a_colon_is_no_label(labelled, texts):
    assert labelled(cues(*texts)) == cues(f"ann: {texts[0]}", f"bob: {texts[1]}")


@pytest.mark.parametrize("text", [SRT, VTT, WHISPER, CTM], ids=["srt", "vtt", "json", "ctm"])
def test_labelling_twice_changes_nothing(labelled, text):
    assert labelled(labelled(text)) == labelled(text)


def test_a_cue_that_ends_before_it_starts_is_labelled_at_its_start(labelled):
    text = "1\n00:00:02,100 --> 00:00:01,000\n{}Hi.\n"
    assert labelled(text.format("")) == text.format("bob: ")


def test_untimed_words_and_whisperx_copies(labelled):
    words = [WORDS[0], {"word": "40"}, {"word": "now.", "start": 1.7, "end": 1.9}, WORDS[1]]
    segment = {"start": 0.5, "end": 2.4, "speaker": "SPEAKER_07", "words": words}
    result = json.loads(labelled(json.dumps({"segments": [segment], "word_segments": words})))
    expected = [w | {"speaker": s} for w, s in zip(words, 3 * ["ann"] + ["bob"], strict=True)]
    assert result["segments"] == [segment | {"speaker": "ann", "words": expected}]
    assert result["word_segments"] == expected


@pytest.mark.parametrize("rest", [{}, {"segments": [{"start": 0, "end": 3, "text": "Hello, hi"}]}])
def test_words_outside_segments(labelled, rest):
    result = json.loads(labelled(json.dumps({"text": "Hello, hi", "words": WORDS} | rest)))
    assert [word["speaker"] for word in result["words"]] == ["ann", "bob"]


def test_a_character_split_across_tokens_is_mended(tmp_path):
    token = b'{"offsets": {"from": %d, "to": %d}, "text": "%s"}'
    tokens = [token % (1500, 1900, b" caf\xc3"), token % (1900, 2650, b"\xa9")]
    (tmp_path / "words").write_bytes(b'{"transcription": [%s]}' % b",".join(tokens))
    transcript = read_transcript(tmp_path / "words")
    assert transcript.labelled(TURNS, "text") == "bob: café\n"
    assert [t["text"] for t in json.loads(transcript.labelled(TURNS))["transcription"]] == [
        " caf",
        "é",
    ]


def test_other_encodings_are_refused(tmp_path):
    (tmp_path / "words").write_bytes(SRT.encode("latin-1"))
    with pytest.raises(BinshiftError, match="not UTF-8"):
        read_transcript(tmp_path / "words")


def test_ctm_gains_nists_speaker_field(labelled):
    assert labelled(CTM) == "call B 3.0 0.4 hi NA lex bob\ncall A 0.5 0.4 hello 0.9 lex ann\n"


def test_a_transcript_outside_the_audio_is_refused(tmp_path):
    (tmp_path / "words").write_text(SRT, encoding="utf-8")
    read_transcript(tmp_path / "words").check_within(3590)
    with pytest.raises(BinshiftError, match=r"words: lies outside the audio.* 3601.0 s.* 60.0 s"):
        read_transcript(tmp_path / "words").check_within(60)
    (tmp_path / "words").write_text(cues("a", "b", "c", "d"))
    with pytest.raises(BinshiftError, match="outside the audio"):
        read_transcript(tmp_path / "words").check_within(1)


def test_other_programs_transcripts(shared):
    turns = [Turn(10, 20, "ann")]
    labels = {"already_labelled": 1, "cue_ends_before_start": 2, "split_character": 2}
    for name, count in (labels | {"untimed_word": 9, "words_only": 1}).items():
        (path,) = (shared / "formats" / "transcripts").glob(f"{name}.*")
        transcript = read_transcript(path)
        transcript.check_within(51.1)
        text = transcript.labelled(turns).encode().decode()
        assert text.count("ann") == count and not re.search("speaker2|SPEAKER_07|null", text)
        assert transcript.labelled(turns, "text").startswith("ann: ")
