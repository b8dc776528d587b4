"""No file of the user's is replaced, and a rerun does only what has changed."""

import os
import shutil
from pathlib import Path

import pytest

import binshift
from binshift.api import diarizer
from binshift.cli.main import main
from binshift.formats.audio import write_wav
from binshift.model import BUNDLED

pytestmark = pytest.mark.usefixtures("talk_wav")
SUBTITLES = "1\n00:00:01,000 --> 00:00:03,000\nHello\n"


@pytest.fixture
def heard(monkeypatch):
    """The audio files that the command has read, with one job."""
    paths, load = [], diarizer.load_recording
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    monkeypatch.setattr(
        diarizer, "load_recording", lambda a, *rest: paths.append(a) or load(a, *rest)
    )
    return paths


def snapshot(folder="."):
    files = (path for path in Path(folder).rglob("*") if path.is_file())
    return {path: (path.stat().st_mtime_ns, path.read_bytes()) for path in files}


@pytest.mark.parametrize(
    ("words", "name"),
    [
        ("-o .", "talk.rttm"),
        ("-o . --format audacity", "talk.txt"),
        ("-o . --format html", "talk.html"),
        ("--plot", "talk.png"),
        ("--plot figure.svg", "figure.svg"),
        ("-o . --transcript talk.srt", "talk.speakers.srt"),
        ("-o . --transcript talk.srt --transcript-format text", "talk.speakers.txt"),
        ("--split .", "talk/speaker1.flac"),
    ],
)
def test_no_output_replaces_the_users_work(diarize, heard, words, name):
    path, words = Path(name), ["talk.wav", *words.split()]
    Path("talk.srt").write_text(SUBTITLES)
    path.parent.mkdir(exist_ok=True)
    for cause in ("is not binshift's", "was edited"):
        path.write_text("mine")
        before, reads = snapshot(), len(heard)
        status, printed, errors = diarize(*words)
        assert (status, printed, snapshot(), len(heard)) == (1, "", before, reads)
        assert errors.startswith(f"binshift: {name}: {cause}") and "--overwrite" in errors
        assert diarize(*words, "--overwrite")[0] == 0 and path.read_bytes() != b"mine"
        before = snapshot()
        assert diarize(*words)[0] == 0 and snapshot() == before


def test_sweep_keeps_the_users_table(capsys):
    Path("curves.tsv").write_text("mine")
    binshift.write([(0, 4, "a"), (4, 8, "b")], "talk.rttm")
    words = ["sweep", "talk.rttm", "talk.wav", "--curves", "curves.tsv"]
    assert main(words) == 1 and Path("curves.tsv").read_text() == "mine"
    assert main([*words, "--overwrite"]) == main(words) == 0
    assert Path("curves.tsv").read_text().startswith("detector\t")


@pytest.mark.parametrize("link", [[], ["--link"]])
def test_an_interrupted_batch_resumes(diarize, heard, monkeypatch, link):
    for name in "abc":
        shutil.copy("talk.wav", f"{name}.wav")
    words, load = ["a.wav", "b.wav", "c.wav", "--format", "json", *link], diarizer.load_recording

    def interrupted(audio, *rest):
        if audio == "c.wav":
            raise KeyboardInterrupt
        return load(audio, *rest)

    with monkeypatch.context() as patch:
        patch.setattr(diarizer, "load_recording", interrupted)
        assert diarize(*words, "-o", "out")[0] == 130
    assert diarize(*words, "-o", "out")[0] == 0
    assert heard == ["a.wav", "b.wav", "c.wav"]
    assert "".join(Path(f"out/{name}.json").read_text() for name in "abc") == diarize(*words)[1]


def test_other_audio_of_the_same_size_and_date_is_heard(diarize, talk):
    diarize("talk.wav", "-o", "out")
    status = Path("talk.wav").stat()
    write_wav("talk.wav", 0 * talk)
    os.utime("talk.wav", ns=(status.st_atime_ns, status.st_mtime_ns))
    assert diarize("talk.wav", "-o", "out")[0] == 0
    assert Path("out/talk.rttm").read_text() == ""


def test_other_options_voices_or_weights_are_a_new_run(diarize, heard, two_voices):
    shutil.copytree(BUNDLED, "model")

    def runs(*words):
        before = len(heard)
        assert diarize("talk.wav", "-o", "out", "--model", "model", *words)[0] == 0
        assert Path("out/talk.rttm").read_text() == diarize("talk.wav", *words)[1]
        return len(heard) - before == 2

    assert runs() and not runs()
    with Path("model/model.conf").open("a") as settings:
        settings.write("# retrained\n")
    assert runs() and runs("--num-speakers", 1) and runs("--exclusive")
    write_wav("voices/Ann.wav", two_voices[0][0])
    assert runs("--known", "voices") and not runs("--known", "voices")
    Path("voices/Ann.wav").rename("voices/Bo.wav")
    assert runs("--known", "voices")


def test_a_new_transcript_or_format_needs_no_audio(diarize, heard):
    for word in ("Hello", "Goodbye"):
        Path("talk.srt").write_text(SUBTITLES.replace("Hello", word))
        assert diarize("talk.wav", "-o", "out", "--transcript", "talk.srt")[0] == 0
        assert f"speaker1: {word}" in Path("out/talk.speakers.srt").read_text()
    _, _, summary = diarize("talk.wav", "-o", "out", "--format", "csv", "--summary")
    assert summary.startswith("talk: ") and Path("out/talk.csv").exists() and heard == ["talk.wav"]


def test_a_split_keeps_no_speaker_of_an_earlier_run(diarize):
    diarize("talk.wav", "--split", "tracks", "--num-speakers", 3)
    Path("tracks/talk/speaker2.flac").rename("tracks/talk/Ann.flac")
    assert diarize(".", "--split", "tracks", "--num-speakers", 1)[0] == 0
    assert sorted(path.name for path in Path("tracks").rglob("*.flac")) == [
        "Ann.flac",
        "speaker1.flac",
    ]
