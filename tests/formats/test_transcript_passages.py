import html
import json
import random
import subprocess
from itertools import pairwise, product

import numpy as np
import pytest
import srt
import webvtt

from binshift.errors import BinshiftError
from binshift.formats.attribution import cut_costs, word_speakers
from binshift.formats.transcript import read_transcript
from binshift.formats.transcript_words import Word
from binshift.turns import Turn

QUESTION = [" What", " is", " the", " entrance", " fee?", " It", " is", " ten", " euros."]


def timed(words, step=0.4):
    return [{"word": w, "start": step * n, "end": step * (n + 1)} for n, w in enumerate(words)]


def segment(words, **rest):
    return {"segments": [{"start": 0, "end": words[-1]["end"], "words": words, **rest}]}


def change_at(seconds, first="Ann"):
    return [Turn(0, seconds, first), Turn(seconds, 100, "Bob")]


@pytest.fixture
def read(tmp_path):
    def read_content(content):
        text = content if isinstance(content, str) else json.dumps(content)
        (tmp_path / "words").write_text(text, encoding="utf-8")
        return read_transcript(tmp_path / "words")

    return read_content


@pytest.mark.parametrize("change", [1.3, 1.6, 2.0, 2.4])
@pytest.mark.parametrize(
    "content",
    [
        segment(timed(QUESTION)),
        {"text": "".join(QUESTION), "words": timed([word.strip(" ?.") for word in QUESTION])},
        {
            "chunks": [
                {"text": w["word"], "timestamp": [w["start"], w["end"]]} for w in timed(QUESTION)
            ]
        },
        "1\n00:00:00,000 --> 00:00:03,600\nWhat is the <i>entrance</i>\nfee? It is ten euros.\n",
        "".join(f"call 1 {w['start']} 0.4 {w['word']}\n" for w in timed(QUESTION)),
    ],
    ids=["whisper", "api", "hugging face", "srt", "ctm"],
)
def test_a_cut_moves_to_the_sentence_end(read, content, change):
    text = read(content).labelled(change_at(change), "text")
    assert text == "Ann: What is the entrance fee?\n\nBob: It is ten euros.\n"


def test_without_punctuation_a_cut_moves_to_a_pause(read):
    ctm = "c 1 0 .4 the\nc 1 .4 .5 entrance\nc 1 .9 .1 fee\nc 1 1.6 .4 ten\nc 1 2 .4 euros\n"
    passages = read(ctm).passages([Turn(0, 0.94, "Ann"), Turn(0.94, 3, "Bob")])
    assert passages == [(0, 1, "Ann", "the entrance fee"), (1.6, 2.4, "Bob", "ten euros")]


def test_an_interruption_far_from_any_break_is_cut_where_it_is(read):
    passages = read(segment(timed([" so"] * 19 + [" on."]))).passages(change_at(4))
    assert [passage[:3] for passage in passages] == [(0, 4, "Ann"), (4, 8, "Bob")]


def test_a_short_reply_keeps_its_speaker(read):
    turns = [Turn(0, 0.8, "Ann"), Turn(0.8, 1.2, "Bob"), Turn(1.2, 2, "Ann")]
    transcript = read(segment(timed([" Ask", " him.", " Yes.", " Mr.", " Lee."])))
    assert transcript.labelled(turns, "text") == "Ann: Ask him.\n\nBob: Yes.\n\nAnn: Mr. Lee.\n"


@pytest.mark.parametrize("listed", [True, False])
def test_languages_without_spaces(read, listed):
    words = timed(["入場", "料は", "いくら", "ですか？", "「千", "円", "です。」"])
    text = "".join(word["word"] for word in words)
    content = segment(words, text=text) if listed else [{"start": 0, "end": 2.8, "text": text}]
    labelled = read(content).labelled(change_at(1.2), "text")
    assert labelled == "Ann: 入場料はいくらですか？\n\nBob: 「千円です。」\n"


def test_edited_text_wins_over_the_listed_words(read):
    text = " What's the entry fee? It is 10 euros."
    labelled = read(segment(timed(QUESTION), text=text)).labelled(change_at(2), "text")
    assert labelled == "Ann: What's the entry fee?\n\nBob: It is 10 euros.\n"


def test_subtitles_and_json_as_other_programs_read_them(read):
    transcript, turns = read(segment(timed(QUESTION))), change_at(1.7)
    cues = srt.parse(transcript.labelled(turns, "srt"))
    assert [(c.index, c.start.total_seconds(), c.end.total_seconds(), c.content) for c in cues] == [
        (1, 0, 2, "Ann: What is the entrance fee?"),
        (2, 2, 3.6, "Bob: It is ten euros."),
    ]
    cues = webvtt.from_string(transcript.labelled(turns, "vtt"))
    assert [(c.start, c.voice) for c in cues] == [("00:00:00.000", "Ann"), ("00:00:02.000", "Bob")]
    second = json.loads(transcript.labelled(turns, "json"))["segments"][1]
    assert (second["speaker"], second["text"]) == ("Bob", "It is ten euros.")
    assert second["words"][0] == {
        "word": "It",
        "start": 2,
        "end": pytest.approx(2.4),
        "speaker": "Bob",
    }
    with pytest.raises(BinshiftError, match="choose from text"):
        transcript.labelled(turns, "doc")


def test_names_stay_text(read, program, tmp_path):
    name, transcript = "Zoë <b>Lee</b> & {\\an8}", read(segment(timed(QUESTION)))
    turns = change_at(2, name)
    assert transcript.labelled(turns, "text").startswith(f"{name}: What")
    assert html.unescape(webvtt.from_string(transcript.labelled(turns, "vtt"))[0].voice) == name
    (tmp_path / "out.srt").write_text(subtitles := transcript.labelled(turns, "srt"), "utf-8")
    assert read(subtitles).labelled(turns) == subtitles
    command = [program("ffmpeg"), "-v", "error", "-i", tmp_path / "out.srt", "-f", "ass", "-"]
    shown = subprocess.check_output(command, encoding="utf-8").replace("\u2060", "")
    assert "Zoë <b>Lee</b> & " in shown and "{\\an8}" in shown


def test_a_long_monologue_has_short_cues_and_paragraphs(read):
    transcript = read(segment(timed(([" word"] * 39 + [" end."]) * 20)))
    cues = list(srt.parse(transcript.labelled([Turn(0, 320, "A")], "srt")))
    assert max(len(cue.content) for cue in cues) < 90
    assert all(before.end <= after.start for before, after in pairwise(cues))
    paragraphs = transcript.labelled([Turn(0, 320, "A")], "text").split("\n\n")
    assert 3 < len(paragraphs) < 8 and all(p.strip().endswith("end.") for p in paragraphs)


def test_passages_keep_every_character_in_order(read):
    rng = random.Random(0)
    pieces = [
        " a",
        " well-known",
        "ly",
        " 40%",
        ".",
        " —",
        " ¿qué?",
        "好",
        "。",
        "「",
        " ",
        "ไป",
        "",
    ]
    for _ in range(200):
        words = rng.choices(pieces, k=rng.randint(1, 40))
        listed = [w if rng.random() < 0.8 else {"word": "x"} for w in timed(words)]
        content = [
            {
                "start": 0,
                "end": 16,
                "text": "".join(words) + "!",
                "words": listed[rng.choice([0, 0, 3, 99]) :],
            }
        ]
        edges = sorted(rng.uniform(0, 16) for _ in range(6))
        passages = read(content).passages(
            [Turn(a, b, rng.choice("abc")) for a, b in pairwise(edges)]
        )
        assert "".join(p.text for p in passages).replace(" ", "") == content[0]["text"].replace(
            " ", ""
        )
        assert all(p.speaker and 0 <= p.start <= p.end <= 16 for p in passages)


def test_the_cuts_are_the_best_of_all_labellings():
    rng = np.random.default_rng(0)
    for _ in range(20):
        words = [Word(n, n + 1, rng.choice([" a", " a,", " a."])) for n in range(7)]
        edges = [0, *np.sort(rng.uniform(0, 7, 4)), 7]
        turns = [Turn(a, b, "xy"[n % 2]) for n, (a, b) in enumerate(pairwise(edges))]
        costs = cut_costs(words)
        spoken = [
            {
                name: sum(max(min(b, w.end) - max(a, w.start), 0) for a, b, s in turns if s == name)
                for name in "xy"
            }
            for w in words
        ]
        scores = {
            path: sum(spoken[n][s] - costs[n] * (s != path[n - 1]) for n, s in enumerate(path))
            for path in product("xy", repeat=7)
        }
        assert scores[tuple(word_speakers(words, turns))] > max(scores.values()) - 0.11
