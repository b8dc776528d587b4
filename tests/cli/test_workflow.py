"""From a first episode to named transcripts, corrections and each speaker's audio."""

import json
import re
import resource
import shutil
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest
import soundfile

from binshift.cli.main import main
from binshift.formats.audio import write_wav
from binshift.formats.rttm import format_rttm, read_rttm
from binshift.model import BUNDLED
from binshift.turns import Turn

pytestmark = pytest.mark.usefixtures("talk_wav")
CORRECTED = [Turn(1, 5, "Ann"), Turn(4, 8, "a/b"), Turn(9, 10, "Ann")]


def test_a_host_is_named_in_later_episodes(diarize, two_voices):
    host, guest = (np.concatenate(turns) for turns in two_voices)
    write_wav("ep1.wav", np.r_[host, guest])
    write_wav("episodes/ep 2.wav", np.r_[guest, host])
    Path("words").mkdir()
    cues = "00:02.000 --> 00:04.000\nThanks.\n\n00:18.000 --> 00:20.000\nWelcome.\n"
    Path("words/ep 2.vtt").write_text(f"WEBVTT\n\n{cues}")
    two = ["--num-speakers", 2]
    assert diarize("ep1.wav", "--save-voices", "voices/", *two)[0] == 0
    Path("voices/speaker1.flac").rename("voices/Zoë Host.flac")
    words = "episodes/ --known voices/ --transcript words/ --transcript-format text -o out"
    assert diarize(*words.split(), *two) == (0, "", "")
    assert Path("out/ep_2.speakers.txt").read_text() == "speaker2: Thanks.\n\nZoë Host: Welcome.\n"
    assert read_rttm("out/ep_2.rttm")["ep_2"].speakers == ["speaker2", "Zoë_Host"]

    # A correction is believed over the voice, and the name gets its space back.
    Path("fixed.rttm").write_text(format_rttm("x", [Turn(0, 10, "Zoë Host")]))
    words = ["episodes", "--turns", "fixed.rttm", "--known", "voices", "--format", "json"]
    assert json.loads(diarize(*words)[1])["speakers"] == ["Zoë Host"]


def test_voices_from_the_given_turns_of_several_recordings(diarize):
    shutil.copy("talk.wav", "again.wav")
    turns = [Turn(0, 4, "Ann"), Turn(4.5, 8.5, "speaker1")]
    Path("all.rttm").write_text(format_rttm("talk", turns) + format_rttm("again", turns))
    status, printed, _ = diarize(".", "--turns", "all.rttm", "--save-voices", "voices")
    labels = [line.split()[7] for line in printed.splitlines()]
    assert status == 0 and labels[:2] == labels[2:] and labels[0] == "Ann"
    assert {path.stem for path in Path("voices").glob("*.flac")} == set(labels)


def test_a_missing_or_broken_transcript_does_not_stop_the_batch(diarize):
    for name in "abc":
        shutil.copy("talk.wav", f"{name}.wav")
    Path("a.json").write_text("{")
    Path("c.vtt").write_text("WEBVTT\n\n00:02.000 --> 00:04.000\nHello.\n")
    status, _, errors = diarize("a.wav", "b.wav", "c.wav", "--transcript", ".", "-o", "out")
    broken, missing = errors.splitlines()
    assert status == 1 and "a.json" in broken and "no transcript of b" in missing
    assert "<v speaker1>Hello." in Path("out/c.speakers.vtt").read_text()


def test_corrected_turns_are_used_where_they_lie(diarize):
    diarize("talk.wav", "-o", "out")
    Path("out/talk.rttm").write_text(text := format_rttm("talk", CORRECTED))
    Path("talk.ctm").write_text("talk 1 1.5 0.5 yes\ntalk 1 6.5 0.5 no\n")
    words = ["talk.wav", "--turns", "out", "--transcript", "talk.ctm", "-o", "out"]
    assert diarize(*words, "--transcript-format", "text") == (0, "", "")
    assert Path("out/talk.speakers.txt").read_text().split() == ["Ann:", "yes", "a/b:", "no"]
    assert "would replace the given turns" in diarize(*words, "--exclusive", "--overwrite")[2]
    assert Path("out/talk.rttm").read_text() == text
    found = json.loads(diarize("talk.wav", "--turns", "out", "--format", "json")[1])
    assert [Turn(**turn) for turn in found["turns"]] == CORRECTED


def test_turns_of_another_recording_are_refused(diarize):
    Path("all.rttm").write_text(format_rttm("a", CORRECTED) + format_rttm("b", CORRECTED))
    assert "no recording called talk" in diarize("talk.wav", "--turns", "all.rttm")[2]
    Path("late.rttm").write_text(format_rttm("talk", [Turn(500, 501, "a")]))
    assert "before the first given turn" in diarize("talk.wav", "--turns", "late.rttm")[2]


def test_a_reference_goes_into_the_plot_and_the_page(diarize):
    Path("truth.rttm").write_text(format_rttm("talk", [Turn(0, 20, "Trudy")]))
    words = ["talk.wav", "--reference", "truth.rttm", "--format", "html", "-o", "out"]
    assert diarize(*words, "--plot", "talk.svg") == (0, "", "")
    page = Path("out/talk.html").read_text()
    assert "Trudy" in page and "../talk.wav" in page and "Trudy" in Path("talk.svg").read_text()


def test_split_keeps_each_speakers_samples_at_their_times(diarize):
    samples = np.random.default_rng(0).integers(-9000, 9000, 11 * 44100, np.int16)
    soundfile.write("noise.wav", samples, 44100)
    Path("noise.rttm").write_text(format_rttm("noise", CORRECTED))
    assert diarize("noise.wav", "--turns", "noise.rttm", "--split", "tracks")[0] == 0
    times = np.arange(len(samples)) / 44100
    for speaker, name in (("Ann", "Ann"), ("a/b", "a%2Fb")):
        track, rate = soundfile.read(f"tracks/noise/{name}.flac", dtype="int16")
        outside = np.min(
            [np.maximum(a - times, times - b) for a, b, s in CORRECTED if s == speaker], 0
        )
        assert rate == 44100 and np.array_equal(track[outside <= 0], samples[outside <= 0])
        assert not track[outside > 0.02].any()


def test_a_disk_that_fills_at_the_last_byte_leaves_no_track(diarize):
    words = ["talk.wav", "--num-speakers", 1, "--split"]
    diarize(*words, "whole")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    size = Path("whole/talk/speaker1.flac").stat().st_size
    resource.setrlimit(resource.RLIMIT_FSIZE, (size - 1, limits[1]))
    try:
        status, _, errors = diarize(*words, "cut")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert status == 1 and "cut/talk" in errors and not list(Path("cut/talk").iterdir())


def test_json_has_exclusive_turns_with_a_confidence(diarize):
    turns = json.loads(diarize("talk.wav", "--exclusive", "--format", "json")[1])["turns"]
    assert turns and all(0 < turn["confidence"] <= 1 for turn in turns)
    assert all(one["end"] <= other["start"] for one, other in pairwise(turns))


def test_lists_and_data_directories(diarize):
    shutil.copy("talk.wav", "my talk.wav")
    Path("data").mkdir()
    Path("data/wav.scp").write_text("b/1 my talk.wav\r\n\r\na cat talk.wav |\r\n")
    Path("files.txt").write_text('\ufeff# mine\ntalk.wav\n\n"my talk.wav"\ntalk.wav\n')
    one = diarize("talk.wav")[1]

    def rttm(*names):
        return "".join(one.replace(" talk ", f" {name} ") for name in names)

    assert diarize("data")[1] == diarize("data/wav.scp", "-j", 2)[1] == rttm("b/1", "a")
    assert diarize("files.txt")[1] == rttm("talk", "my_talk")
    assert diarize("data", "-o", "out")[0] == 0 and Path("out/b%2F1.rttm").read_text() == rttm(
        "b/1"
    )


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("wav.scp", "a\n", "wav.scp:1: expected"),
        ("wav.scp", "a x.wav\na y.wav\n", "already on line 1"),
        ("wav.scp", "", "no recording"),
        ("wav.scp", "talk other.wav\n", "also that of talk.wav"),
        ("notes.txt", "Minutes of the meeting\n", "lists no file"),
    ],
)
def test_a_bad_list_gets_one_line(diarize, name, text, cause):
    Path(name).write_text(text)
    status, printed, errors = diarize("talk.wav", name)
    assert (status, printed, errors.count("\n")) == (1, "", 1) and cause in errors


@pytest.mark.parametrize("command", ["diarize", "segment", "cluster"])
def test_a_model_of_generated_voices_says_so(capsys, command):
    shutil.copytree(BUNDLED, "model")
    settings = re.sub(r"--synthetic=.*", "", Path("model/model.conf").read_text())
    Path("model/model.conf").write_text(settings + "--synthetic=true\n")
    assert main([command, "talk.wav", "--model", "model"]) == 0
    (line,) = capsys.readouterr().err.splitlines()
    assert line.startswith("binshift: model: ") and "generated voices" in line
