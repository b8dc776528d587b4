import json
import os
import pty
import shutil
import signal
import subprocess
import sys
import termios
from pathlib import Path

import numpy as np
import pytest
import soundfile

import binshift
from binshift.formats.audio import write_wav
from binshift.formats.export import FORMATS
from binshift.formats.rttm import format_rttm, read_rttm

COMMAND = [sys.executable, "-m", "binshift"]
SUBTITLES = "1\n00:00:01,000 --> 00:00:03,000\nHello\n\n2\n00:00:05,500 --> 00:00:07,000\nHi\n"

pytestmark = pytest.mark.usefixtures("talk_wav")


def speakers(rttm):
    return {line.split()[7] for line in rttm.splitlines()}


def test_the_command_and_the_library_agree(diarize):
    turns = binshift.diarize("talk.wav")
    assert turns
    assert diarize("talk.wav") == (0, format_rttm("talk", turns), "")
    assert binshift.diarize(*soundfile.read("talk.wav")) == turns
    assert binshift.diarize(*soundfile.read("talk.wav", dtype="int16")) == turns
    assert turns.to_dataframe()["end"].tolist() == [turn.end for turn in turns]


@pytest.mark.parametrize(
    ("option", "number"),
    [("--num-speakers", 1), ("--num-speakers", 3), ("--min-speakers", 5), ("--max-speakers", 1)],
)
def test_speaker_counts(diarize, option, number):
    assert len(speakers(diarize("talk.wav", option, number)[1])) == number


@pytest.mark.parametrize("name", FORMATS)
def test_files_hold_what_is_printed(diarize, name):
    printed = diarize("talk.wav", "--format", name)[1]
    assert diarize("-o", "out", "talk.wav", "--format", name) == (0, "", "")
    assert printed and Path("out", f"talk{FORMATS[name].suffix}").read_text() == printed


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_bad_file_does_not_stop_the_batch(diarize, jobs):
    Path("cut.wav").write_bytes(Path("talk.wav").read_bytes()[:99999])
    for folder in ("a", "b"):
        Path(folder).mkdir()
        shutil.copy("talk.wav", folder)
    status, _, errors = diarize("a", "cut.wav", "absent.wav", "b/talk.wav", "-o", "out", "-j", jobs)
    assert status == 1
    assert [line.split(": ")[1] for line in errors.splitlines()] == ["cut.wav", "absent.wav"]
    assert {path.name: read_rttm(path) for path in Path("out").glob("[!.]*")} == {
        f"{name}.rttm": {name: binshift.diarize("talk.wav")} for name in ("a_talk", "b_talk")
    }


def test_an_output_that_cannot_be_written_does_not_stop_the_batch(diarize):
    shutil.copy("talk.wav", "other.wav")
    Path("out/talk.rttm").mkdir(parents=True)
    status, _, errors = diarize("talk.wav", "other.wav", "-o", "out")
    assert (status, errors.count("talk.rttm"), Path("out/other.rttm").exists()) == (1, 1, True)


def test_awkward_names_give_valid_rttm(diarize):
    shutil.copy("talk.wav", name := '-l\'été "v1.2" | $(x).wav')
    assert diarize("-o", "my results", f"./{name}")[0] == 0
    (path,) = Path("my results").glob("[!.]*")
    assert list(read_rttm(path)) == [path.stem] == ['-l\'été_"v1.2"_|_$(x)']


def test_csv_of_a_batch_has_one_header(diarize):
    shutil.copy("talk.wav", "other.wav")
    rows = diarize("talk.wav", "other.wav", "--format", "csv")[1].splitlines()
    names = [row.split(",")[0] for row in rows]
    assert names == ["recording"] + ["talk"] * (len(rows) // 2) + ["other"] * (len(rows) // 2)


def test_json_gives_the_exact_duration(diarize, talk):
    assert json.loads(diarize("talk.wav", "--format", "json")[1])["duration"] == round(
        len(talk) / 16000, 3
    )


@pytest.mark.parametrize("crosstalk", [0, 0.05])
def test_a_speaker_on_each_channel(diarize, two_voices, crosstalk):
    first, second = (np.concatenate(turns)[:160_000] for turns in two_voices)
    call = np.c_[np.r_[first, 0 * first], np.r_[0 * second, second]]
    soundfile.write("call.wav", call + crosstalk * call[:, ::-1], 16000)
    assert diarize("call.wav", "--channel", "each", "-o", ".")[0] == 0
    turns = read_rttm("call.rttm")["call"]
    for speaker, start, end in (("channel1", 0, 10.3), ("channel2", 9.7, 20)):
        own = [turn for turn in turns if turn.speaker == speaker]
        assert start <= own[0].start and own[-1].end <= end
        assert sum(turn.duration for turn in own) > 7
    if not crosstalk:
        assert binshift.diarize("call.wav", channel=2)[0].start > 9.7


def test_summary_plot_and_transcript(diarize):
    Path("talk.srt").write_text(SUBTITLES)
    first, second = binshift.diarize("talk.wav", num_speakers=2).speakers
    words = ["talk.wav", "--num-speakers", 2, "--transcript", "talk.srt"]
    _, labelled, summary = diarize(*words, "--summary", "--plot", "talk.svg")
    assert labelled == SUBTITLES.replace("Hello", f"{first}: Hello").replace("Hi", f"{second}: Hi")
    assert summary.startswith("talk: 2 speakers") and "<svg" in Path("talk.svg").read_text()
    assert diarize(*words, "-o", ".", "--plot")[0] == 0
    assert Path("talk.speakers.srt").read_text() == labelled
    assert Path("talk.srt").read_text() == SUBTITLES
    assert Path("talk.png").read_bytes().startswith(b"\x89PNG") and Path("talk.rttm").exists()


def test_link_keeps_a_label_for_a_voice(diarize, two_voices):
    low, high = (np.concatenate(turns) for turns in two_voices)
    write_wav("one.wav", np.r_[low, high])
    write_wav("two.wav", np.r_[high, low])
    assert diarize("one.wav", "two.wav", "--link", "--num-speakers", 2, "-o", ".", "-j", 2)[0] == 0
    one, two = (read_rttm(f"{name}.rttm")[name].speakers for name in ("one", "two"))
    assert len(one) == 2 and one == two[::-1]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("--min-speakers 3 --max-speakers 2", "contradict"),
        ("--num-speakers 3 --max-speakers 2", "contradict"),
        ("--num-speakers 2 --channel each", "each channel"),
        ("--num-speakers 5000", "talk.wav: "),
        ("--channel 2", "talk.wav: no channel 2"),
        ("--model absent", "absent"),
        ("--plot other.wav", "picture's name"),
        ("-o talk.wav", "takes a folder"),
        ("-o result.rttm", "takes a folder"),
        ("other.wav --format vtt", "add -o"),
        ("other.wav --plot one.png", "single recording"),
        ("other.wav --transcript talk.vtt", "single recording"),
        ("--transcript-format text", "needs a --transcript"),
        ("--reference talk.rttm", "goes with --plot"),
        ("--turns talk.rttm --num-speakers 2", "no effect"),
        ("--track each --channel 1", "each track"),
        ("--track 2", "talk.wav: "),
        ("--clustering kmeans", "spectral"),
        ("- --split tracks", "can't be a pipe"),
        ("--transcript absent.srt", "absent.srt"),
        ("--transcript talk.vtt --format vtt -o . --overwrite", "would replace the transcript"),
    ],
)
def test_mistakes_get_one_line(diarize, words, cause):
    Path("talk.vtt").write_text("WEBVTT\n")
    status, printed, errors = diarize("talk.wav", *words.split())
    assert (status, printed, errors.count("\n")) == (1, "", 1)
    assert cause in errors


def test_samples_need_their_rate(talk):
    with pytest.raises(binshift.BinshiftError, match="sample_rate"):
        binshift.diarize(talk)


def test_every_export_exists():
    assert all(callable(getattr(binshift, name)) for name in binshift.__all__)


def imported_by(*words, **options):
    done = subprocess.run(
        [sys.executable, "-X", "importtime", *COMMAND[1:], *words],
        capture_output=True,
        check=True,
        **options,
    )
    modules = {line.rpartition("|")[2].strip() for line in done.stderr.decode().splitlines()}
    return done.stdout.decode(), modules


def test_help_and_version_need_no_heavy_import():
    text, modules = imported_by("diarize", "--help")
    assert "examples:" in text and "numba" not in modules
    assert imported_by("--version")[0] == f"binshift {binshift.__version__}\n"


def test_standard_input_and_a_short_start_up():
    expected = format_rttm("stdin", binshift.diarize("talk.wav"))  # also fills the kernels' cache
    printed, modules = imported_by("diarize", "-", input=Path("talk.wav").read_bytes())
    assert printed == expected
    slow = {"pandas", "matplotlib", "onnxruntime", "tqdm", "numba.np.linalg", "scipy._lib._util"}
    assert not modules & slow


def test_a_closed_pipe_is_quiet():
    reading_end, writing_end = os.pipe()
    os.close(reading_end)
    done = subprocess.run(
        [*COMMAND, "diarize", "talk.wav"], stdout=writing_end, stderr=subprocess.PIPE
    )
    os.close(writing_end)
    assert (done.returncode, done.stderr) == (128 + signal.SIGPIPE, b"")


def test_ctrl_c_is_quiet_and_leaves_no_job():
    os.mkfifo("endless.wav")
    with subprocess.Popen(
        [*COMMAND, "diarize", "endless.wav", "talk.wav", "--jobs", "2"],
        stderr=subprocess.PIPE,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # off in the background
    ) as process:
        with Path("endless.wav").open("wb"):  # returns once a job reads it
            os.killpg(process.pid, signal.SIGINT)
            errors = process.communicate(timeout=60)[1]
        assert (process.returncode, errors) == (-signal.SIGINT, b"")
        with pytest.raises(ProcessLookupError):
            os.killpg(process.pid, 0)


def test_progress_shows_on_a_terminal_and_stays_out_of_the_results():
    screen, terminal = pty.openpty()
    termios.tcsetwinsize(terminal, (24, 80))
    printed = subprocess.check_output([*COMMAND, "diarize", "talk.wav"], stderr=terminal, text=True)
    assert b"s of audio" in os.read(screen, 4096)
    assert printed == format_rttm("talk", binshift.diarize("talk.wav"))
    os.close(screen)
    os.close(terminal)
