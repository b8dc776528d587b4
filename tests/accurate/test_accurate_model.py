import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from binshift.accurate.activity import Activity
from binshift.accurate.embedder import open_embedder
from binshift.accurate.fusion import CachedEmbedder, JoinedEmbedder, joined_backend
from binshift.accurate.load import accurate_settings, load_accurate
from binshift.accurate.segmenter import cut_subsegments, fuse_activity
from binshift.api.diarization import diarize
from binshift.cli.main import main
from binshift.core.arrays import span_mask
from binshift.embedding.storage import read_backend, write_backend
from binshift.formats.archive import write_ark
from binshift.formats.audio import read_audio, write_wav
from binshift.formats.config import write_config
from binshift.formats.rttm import read_rttm
from binshift.model import BUNDLED, load_model
from binshift.recording import Recording
from binshift.scoring.der import score_recording
from binshift.training.backend import BackendSettings, train_backend

SHIPPED = accurate_settings(load_model(), BUNDLED / "accurate/campplus/accurate.conf")
EXPORT = Path.home() / ".cache/binshift/campplus.onnx"


def random_backend(dim, seed):
    rng = np.random.default_rng(seed)
    raw = rng.normal(size=(40, dim)).repeat(5, axis=0) + rng.normal(size=(200, dim))
    return train_backend(raw, np.arange(200) // 5, BackendSettings(dim=150, iterations=10))


@pytest.fixture
def tiny_model(tiny_embedder, segmenter, tmp_path):
    """The bundled model with a backend for the tiny embedder, and that embedder's path."""
    folder, network = shutil.copytree(BUNDLED, tmp_path / "model"), tiny_embedder()
    trained = folder / "accurate/tiny"
    for band in ("wide", "narrow"):
        write_backend(trained / band, random_backend(24, 0))
    write_config(trained / "accurate.conf", SHIPPED)
    write_ark(trained / "signature.ark", {"signature": open_embedder(network).signature()})
    return folder, network


class Fixed:
    def __init__(self, dim):
        self.raw, self.calls = np.random.default_rng(dim).normal(size=(6, dim)), 0

    def embed(self, recording, spans, speech=None):
        self.calls += 1
        return self.raw


def test_joined_scores_are_the_sum_of_the_parts():
    def scores(embedder, backend):
        vectors = backend.transform(embedder.embed(None, None))
        return backend.plda.scores(vectors, vectors)

    first, second = (Fixed(12), random_backend(12, 0)), (Fixed(9), random_backend(9, 1))
    joined = JoinedEmbedder(
        [(embedder, backend.normalise) for embedder, backend in (first, second)], 0.7
    )
    expected = scores(*first) + scores(*second)
    assert scores(joined, joined_backend(first[1], second[1], 0.7)) == pytest.approx(
        expected, abs=1e-3
    )


def test_the_network_runs_once_for_both_bands_and_again_for_another_recording():
    network, spans = Fixed(4), np.array([[0, 5]])
    shared, one, other = CachedEmbedder(network), Recording(np.ones(5)), Recording(np.ones(5))
    for recording in (one, one, other):
        shared.embed(recording, spans)
    assert network.calls == 2


@pytest.mark.parametrize("seed", range(20))
def test_subsegments_hold_every_frame_of_speech_once(seed):
    rng, settings = np.random.default_rng(seed), SHIPPED.segmenter
    speech = (rng.random(100) < 0.9).repeat(rng.integers(1, 90, 100))
    subsegments = cut_subsegments(speech, np.unique(rng.integers(len(speech), size=9)), settings)
    assert (np.diff(subsegments.ravel()) >= 0).all()
    assert span_mask(subsegments, len(speech))[speech].all()
    assert all(0 < speech[start:end].sum() <= settings.longest for start, end in subsegments)


def test_subsegments_end_at_changes_but_leave_no_stub():
    subsegments = cut_subsegments(
        np.ones(500, bool), np.array([5, 200, 210, 490]), SHIPPED.segmenter
    )
    assert subsegments.tolist() == [[0, 200], [200, 500]]


@pytest.mark.parametrize(
    ("counts", "vad", "two", "speakers"),
    [
        ((0.9, 0.1, 0), 0.999, 0.01, 1),  # a quiet speaker whom the network passes over
        ((0.001, 0.999, 0), 0.1, 0.01, 1),  # a voice that the VAD doesn't know
        ((0.999, 0.001, 0), 0.8, 0.01, 0),
        ((0, 0.7, 0.3), 0.99, 0.95, 2),
        ((0, 0.03, 0.97), 0.99, 0.05, 2),
        ((0, 0.95, 0.05), 0.99, 0.8, 1),
    ],
)
def test_the_more_certain_detector_decides(counts, vad, two, speakers):
    frames = np.ones(100)
    found = fuse_activity(np.outer(frames, counts), vad * frames, two * frames, SHIPPED.segmenter)
    assert (np.sum(found, axis=0) == speakers).all()


def test_a_change_is_found_once_and_a_flicker_not_at_all():
    speakers = np.array(
        [np.repeat([1, 2, 1, 2], [300, 4, 596, 100]), np.repeat([3, 1], [100, 900])]
    )
    activity = Activity(np.array([0, 800]), np.eye(7, dtype=np.float32)[speakers], 1800)
    assert activity.changes(cost=10).tolist() == [900]


def test_the_bundled_parts_can_be_read():
    (trained,) = BUNDLED.glob("accurate/*")
    assert SHIPPED.segmenter.hop == 900
    assert {read_backend(trained / band).mean.shape for band in ("wide", "narrow")} == {(192,)}


def test_an_unknown_embedder_is_refused_with_the_remedy(tiny_embedder, tmp_path, capsys):
    write_wav(tmp_path / "a.wav", np.zeros(16000, np.float32))
    assert main(["diarize", "--embedder", tiny_embedder(), str(tmp_path / "a.wav")]) != 0
    output, message = capsys.readouterr()
    assert (output, message.count("\n")) == ("", 1)
    assert "./run.sh --corpus CORPUS --embedder" in message


def test_a_backend_is_found_by_the_weights_and_brings_its_settings(tiny_model, tiny_embedder):
    folder, _ = tiny_model
    settings = replace(SHIPPED, diarization=replace(SHIPPED.diarization, bridge=77))
    write_config(folder / "accurate/tiny/accurate.conf", settings)
    model = load_accurate(load_model(folder), tiny_embedder("renamed.onnx"))
    assert model.settings.diarization.bridge == 77


@pytest.mark.parametrize("samples", [1, 399, 8000, 400_000])
def test_silence_has_no_turns(tiny_model, samples):
    folder, network = tiny_model
    silence = np.zeros(samples, np.float32)
    assert diarize(silence, sample_rate=16000, model=folder, embedder=network) == []


def test_a_given_count_is_met(tiny_model, shared):
    folder, network = tiny_model
    sound = read_audio(shared / "corpus/conversations/dev/room01.opus")[:320_000]
    turns = diarize(sound, sample_rate=16000, model=folder, embedder=network, num_speakers=3)
    assert len(turns.speakers) == 3


@pytest.mark.skipif(not EXPORT.exists(), reason="needs the file from bench/export_campplus.py")
def test_campplus_diarizes_a_conversation(segmenter, shared):
    source = shared / "corpus/conversations/dev/room01.opus"
    turns = diarize(source, embedder=str(EXPORT))
    reference = read_rttm(source.with_suffix(".rttm"))["room01"]
    assert score_recording(reference, turns, collar=0.25).der < 4


def test_the_default_system_loads_nothing_that_could_reach_the_network():
    code = (
        "import sys, numpy, binshift;"
        "binshift.diarize(numpy.zeros(16000, 'float32'), sample_rate=16000);"
        "print({'huggingface_hub', 'onnxruntime'} & set(sys.modules))"
    )
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert done.stdout == "set()\n"
