import sys
from pathlib import Path

import numpy as np
import pytest

from binshift.accurate.activity import DEFAULT_SEGMENTER, Activity, local_activity, open_segmenter
from binshift.accurate.embedder import DEFAULT_EMBEDDER, open_embedder
from binshift.accurate.hub import locate
from binshift.errors import BinshiftError
from binshift.features.mfcc import mfcc
from binshift.formats.audio import read_audio
from binshift.formats.rttm import read_rttm
from binshift.recording import Recording


def noise_recording(gain=1.0):
    rng = np.random.default_rng(0)
    samples = gain * 0.1 * rng.normal(size=160_000) * np.repeat(rng.uniform(size=100), 1600)
    return Recording(mfcc(samples.astype(np.float32)), samples.astype(np.float32))


def test_a_span_gets_the_same_vector_in_any_company_and_at_any_level(tiny_embedder):
    embedder = open_embedder(tiny_embedder(input_name="feature"))
    spans = np.array([[0, 120], [300, 305], [100, 900], [500, 620], [990, 998]])
    together = embedder.embed(noise_recording(), spans)
    alone = np.vstack([embedder.embed(noise_recording(1e-4), span[None]) for span in spans])
    assert together == pytest.approx(alone, abs=1e-4)
    assert np.linalg.norm(together, axis=1) == pytest.approx(1)
    assert not np.allclose(together[0], together[3], atol=1e-3)


def test_only_the_middle_of_a_long_spans_speech_is_embedded(tiny_embedder):
    embedder, recording = open_embedder(tiny_embedder()), noise_recording()
    half = embedder.max_frames // 2
    whole = embedder.embed(recording, np.array([[0, 998]]), np.arange(998) < 800)
    assert whole == pytest.approx(embedder.embed(recording, np.array([[400 - half, 400 + half]])))


def test_the_signature_follows_the_weights_and_not_the_file(tiny_embedder):
    first, copy, other = (
        open_embedder(path).signature()
        for path in (
            tiny_embedder("a.onnx", "x"),
            tiny_embedder("b.onnx", "feature"),
            tiny_embedder("c.onnx", "x", seed=1),
        )
    )
    assert first == pytest.approx(copy)
    assert first @ other < 0.9


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ({"filters": 40}, "80 filters"),
        ({"input_name": "audio"}, "no known features"),
        ({"pooled": False}, "one vector"),
    ],
)
def test_a_wrong_embedder_is_named_with_the_remedy(tiny_embedder, fault, message):
    with pytest.raises(BinshiftError, match=rf"tiny\.onnx: .*{message}.*; give --embedder"):
        open_embedder(tiny_embedder(**fault)).signature()


def test_swapped_networks_are_refused(tiny_embedder, segmenter):
    with pytest.raises(BinshiftError, match="give --segmenter"):
        open_segmenter(tiny_embedder())
    with pytest.raises(BinshiftError, match="give --embedder"):
        open_embedder(str(segmenter.path))


def test_a_cut_download_is_named(tiny_embedder, capfd):
    path = Path(tiny_embedder())
    path.write_bytes(path.read_bytes()[:500])
    with pytest.raises(BinshiftError, match="damaged"):
        open_embedder(str(path))
    assert capfd.readouterr().err == ""


def test_a_missing_extra_names_the_remedy(monkeypatch):
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    with pytest.raises(BinshiftError, match=r"pip install '\.\[accurate\]'"):
        open_embedder("any.onnx")


def test_a_folder_gives_its_one_network(tmp_path):
    with pytest.raises(BinshiftError, match=r"no \.onnx file"):
        locate(str(tmp_path), "--embedder")
    (tmp_path / "onnx").mkdir()
    for name in ("a.onnx", "onnx/model_int8.onnx"):
        (tmp_path / name).touch()
    with pytest.raises(BinshiftError, match="name one: --embedder"):
        locate(str(tmp_path), "--embedder")
    (tmp_path / "onnx/model.onnx").touch()
    assert locate(str(tmp_path), "--embedder") == tmp_path / "onnx/model.onnx"


@pytest.mark.parametrize("source", ["gone.onnx", "models/gone.onnx", "/a/b/c.onnx", "./a/b.onnx"])
def test_a_mistyped_path_is_not_taken_to_the_hub(source, monkeypatch):
    monkeypatch.setitem(sys.modules, "huggingface_hub", None)
    with pytest.raises(BinshiftError, match="no such file"):
        locate(source, "--embedder")


def test_the_hub_is_asked_once_and_a_failure_names_the_remedy(monkeypatch, tmp_path):
    hub = pytest.importorskip("huggingface_hub")
    cache, online = {}, False

    def download(repository, file, revision, local_files_only=False):
        if online and not local_files_only:
            cache[repository, file] = tmp_path / file
        if (repository, file) not in cache:
            raise OSError("No connection.\nMore lines.")
        return cache[repository, file]

    monkeypatch.setattr(hub, "hf_hub_download", download)
    with pytest.raises(BinshiftError, match=r"\(No connection\.\); .* pass --embedder FILE$"):
        locate("owner/model/net.onnx", "--embedder")
    online = True
    assert locate("owner/model/net.onnx", "--embedder") == tmp_path / "net.onnx"
    online = False
    assert locate("owner/model/net.onnx", "--embedder") == tmp_path / "net.onnx"


@pytest.mark.parametrize(
    ("source", "commit"), [(DEFAULT_EMBEDDER, "0743f301"), (DEFAULT_SEGMENTER, "733a93b6")]
)
def test_the_default_networks_are_pinned(source, commit, monkeypatch):
    hub = pytest.importorskip("huggingface_hub")
    monkeypatch.setattr(hub, "hf_hub_download", lambda *_, revision, **__: revision)
    assert locate(source, "--option").name.startswith(commit)


def test_counts_do_not_depend_on_a_windows_numbering():
    classes = np.zeros((2, 1000, 7), np.float32)
    classes[0, :, 1], classes[1, :600, 3], classes[1, 600:, 5] = 1, 1, 1
    counts = Activity(np.array([0, 500]), classes, 1500).counts()
    assert counts == pytest.approx(np.repeat([[0, 1, 0], [0, 0, 1]], [1100, 400], axis=0), abs=1e-6)


@pytest.mark.parametrize("frames", [1, 50, 1000, 1001, 2600])
def test_silence_of_any_length_holds_nobody(segmenter, frames):
    samples = np.zeros(frames * 160 + 240, np.int16)
    counts = local_activity(segmenter, samples, np.zeros(frames, bool), 800).counts()
    assert counts.shape == (frames, 3)
    assert (counts[:, 0] > 0.5).all()


def test_the_network_hears_only_the_windows_that_may_hold_speech():
    def first_speaker(sounds):
        heard.append(len(sounds))
        return np.log(np.tile(np.eye(7)[1] + 1e-9, (len(sounds), 589, 1)))

    heard, silent = [], np.arange(9000) != 4500
    counts = local_activity(first_speaker, np.zeros(9003 * 160), silent, 1000).counts()
    assert heard == [1]
    np.testing.assert_array_equal(counts.argmax(axis=1), np.arange(9000) // 1000 == 4)


@pytest.mark.parametrize("gain", [1, 1e-4])
def test_speech_is_found_where_the_reference_has_it(segmenter, shared, gain):
    folder = shared / "corpus/conversations/dev"
    samples = gain * read_audio(folder / "room01.opus")[:480_240]
    truth = np.zeros(3000, bool)
    for turn in read_rttm(folder / "room01.rttm")["room01"]:
        truth[round(turn.start * 100) : round(turn.end * 100)] = True
    found = local_activity(segmenter, samples, np.zeros(3000, bool), 800).counts()[:, 0] < 0.5
    assert (found == truth).mean() > 0.92
