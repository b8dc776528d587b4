import io
import multiprocessing
import os
import pickle
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pytest
import soundfile
from threadpoolctl import threadpool_info

import binshift
from binshift.diarization.methods import METHODS
from binshift.formats.audio import write_wav
from binshift.formats.export import SUFFIXES
from binshift.formats.rttm import format_rttm

pytestmark = pytest.mark.usefixtures("talk_wav")


class Tensor:
    """As torch's, which gives no array while it needs a gradient."""

    def __init__(self, values, attached=True):
        self.values, self.attached = values, attached

    def detach(self):
        return Tensor(self.values, attached=False)

    def cpu(self):
        return self

    float = cpu

    def is_floating_point(self):
        return True

    def __array__(self, dtype=None, copy=None):
        assert not self.attached
        return self.values


def test_every_kind_of_audio_gives_the_same_turns():
    turns, (samples, rate) = binshift.diarize("talk.wav"), soundfile.read("talk.wav")
    assert binshift.diarize(Path("talk.wav").read_bytes()) == turns
    assert binshift.diarize({"audio": Path("talk.wav")}) == turns
    assert binshift.diarize(Tensor(samples), float(rate)) == turns
    found = binshift.diarize({"waveform": Tensor(samples[None]), "sample_rate": rate, "uri": "x"})
    assert (found, found.recording, found.duration) == (turns, "x", len(samples) / rate)


@pytest.mark.parametrize(
    ("arguments", "options"),
    [
        ([None], {}),
        ([3], {}),
        ([["talk.wav"]], {}),
        ([io.StringIO("x")], {}),
        ([b"not audio"], {}),
        ([{"sample_rate": 16000}], {}),
        ([{"waveform": np.zeros(9)}], {}),
        ([np.zeros(9), "16k"], {}),
        ([np.zeros(9), float("nan")], {}),
        (["talk.wav"], {"channel": "left"}),
        (["talk.wav"], {"track": 0}),
        (["talk.wav"], {"model": 3}),
        (["talk.wav"], {"progress": True}),
        (["talk.wav"], {"turns": {"talk": []}}),
        (["talk.wav"], {"turns": [(2, 1, "a")]}),
        (["talk.wav"], {"clustering": 3}),
        (["talk.wav"], {"clustering": lambda subsegments, count: [0]}),
    ],
)
def test_anything_else_is_a_binshift_error(arguments, options):
    with pytest.raises(binshift.BinshiftError):
        binshift.diarize(*arguments, **options)


def test_progress_reaches_the_end_and_threads_are_left_alone():
    calls, before = [], (dict(os.environ), threadpool_info())
    turns = binshift.diarize("talk.wav", progress=lambda *call: calls.append(call))
    assert calls == sorted(calls) and calls[-1] == pytest.approx((turns.duration,) * 2)
    assert dict(os.environ) == before[0] and all(pool in threadpool_info() for pool in before[1])


@pytest.mark.parametrize("format", SUFFIXES)
def test_write_gives_the_commands_files(diarize, format):
    path = Path(f"talk{SUFFIXES[format]}")
    binshift.write(binshift.diarize("talk.wav"), path)
    assert path.read_text() == diarize("talk.wav", "--format", format)[1]


def test_write_a_picture_a_transcript_and_no_file_of_the_users():
    turns = [(0, 2, "Ann Lee")]
    Path("in.srt").write_text("1\n00:00:01,000 --> 00:00:02,000\nHello\n")
    binshift.write(turns, "x.png", reference=[(0, 1, "a")])
    binshift.write(turns, "x.txt", transcript="in.srt")
    binshift.write(turns, "x", "RTTM")
    assert Path("x.png").read_bytes().startswith(b"\x89PNG")
    assert Path("x.txt").read_text() == "Ann Lee: Hello\n"
    assert binshift.read_rttm("x") == {"x": [(0, 2, "Ann_Lee")]}
    with pytest.raises(binshift.BinshiftError, match="overwrite=True"):
        binshift.write(turns, "in.srt", "csv")
    with pytest.raises(binshift.BinshiftError, match="give a format"):
        binshift.write(turns, "x.doc")


@pytest.mark.parametrize(
    "call",
    [
        lambda: binshift.write([], None),
        lambda: binshift.write([], "talk.wav/x.rttm"),
        lambda: binshift.write([], "x.srt", transcript="absent.srt"),
        lambda: binshift.split("absent.wav", [(0, 1, "a")], "tracks"),
        lambda: binshift.link("absent.txt"),
        lambda: binshift.link([np.zeros(9)]),
    ],
)
def test_a_bad_path_is_a_binshift_error(call):
    with pytest.raises(binshift.BinshiftError):
        call()


def test_split_of_samples(talk):
    paths = binshift.split(talk, [(0, 2, "Ann")], "tracks", 16000)
    track = soundfile.read(paths["Ann"])[0]
    assert np.allclose(track[:32000], talk[:32000], atol=1e-6) and not track[33000:].any()


def test_link_agrees_with_the_command_and_embeds_each_speaker(diarize, two_voices):
    low, high = (np.concatenate(turns) for turns in two_voices)
    write_wav("calls/one.wav", np.r_[low, high])
    write_wav("calls/two.wav", np.r_[high, low])
    found = binshift.link("calls", num_speakers=2, jobs=2)
    printed = diarize("calls", "--link", "--num-speakers", 2)[1]
    assert "".join(format_rttm(*item) for item in found.items()) == printed
    one, two = (
        np.array([turns.embeddings[f"speaker{n}"] for n in (1, 2)]) for turns in found.values()
    )
    assert (one @ two.T).argmax(axis=1).tolist() == [0, 1]
    alone = binshift.diarize("calls/one.wav", num_speakers=2, embeddings=True)
    assert np.allclose(alone.embeddings["speaker1"], one[0], atol=1e-3)


def test_voices_are_saved_from_a_file_object():
    with Path("talk.wav").open("rb") as file:
        turns = binshift.diarize(file, num_speakers=2, save_voices="voices")
    assert sorted(path.stem for path in Path("voices").glob("*.flac")) == turns.speakers


@pytest.mark.parametrize("method", METHODS)
def test_each_clustering_method(diarize, method):
    turns = binshift.diarize("talk.wav", clustering=method, num_speakers=2)
    assert len(turns.speakers) == 2
    printed = diarize("talk.wav", "--clustering", method, "--num-speakers", 2)[1]
    assert printed == format_rttm("talk", turns)


def test_a_clustering_function_decides():
    turns = binshift.diarize("talk.wav", clustering=lambda parts, _: [7] * len(parts.vectors))
    assert turns.speakers == ["speaker1"]


def test_a_model_goes_to_a_process_pool():
    model = binshift.open_model(clustering="ahc")
    work = partial(binshift.diarize, model=model)
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        turns = pool.submit(work, "talk.wav").result()
    assert turns == work("talk.wav") and turns.confidence == work("talk.wav").confidence
    assert len(pickle.dumps(model)) < 50_000  # its weights are read again, not sent


def test_a_model_of_generated_voices_warns():
    model = binshift.open_model()
    model = replace(model, settings=replace(model.settings, synthetic=True))
    with pytest.warns(UserWarning, match="generated voices"):
        binshift.diarize("talk.wav", model=model)


def test_the_table_is_the_one_that_whisperx_makes_of_pyannotes_result():
    pytest.importorskip("pyannote.core")
    turns = binshift.diarize("talk.wav")
    tracks = turns.to_annotation().itertracks(yield_label=True)
    rows = [{"start": span.start, "end": span.end, "speaker": who} for span, _, who in tracks]
    assert turns.to_dataframe().to_dict("records") == rows
