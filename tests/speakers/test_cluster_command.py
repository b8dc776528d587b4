import shutil

import numpy as np
import pytest
from pools import draw_pool, same_groups

import binshift
from binshift.api import clustering as clips
from binshift.api.speakers import link_speakers, speaker_embeddings
from binshift.cli.main import main
from binshift.formats.archive import write_ark
from binshift.formats.audio import read_audio, write_wav
from binshift.formats.datadir import DataDir, Segment, write_datadir
from binshift.formats.kaldi_plda import write_plda
from binshift.loading import load_recording
from binshift.scoring.purity import purity
from binshift.turns import Turn, Turns

PSI = np.linspace(8, 2, 60)


def printed(capsys, *words, status=0):
    assert main(["cluster", *map(str, words)]) == status
    out, err = capsys.readouterr()
    return dict(line.split("\t") for line in out.splitlines()), err


def save(folder, vectors):
    table = {f"u{n:04d}": vector for n, vector in enumerate(vectors)}
    write_ark(folder / "x.ark", table, folder / "x.scp")
    return folder / "x.ark"


@pytest.fixture(scope="module")
def voices(shared):
    """Six files each of three dev speakers."""
    folders = sorted((shared / "corpus/speech/dev").glob("ls*"))[:3]
    return [sorted(folder.iterdir())[:6] for folder in folders]


@pytest.mark.parametrize("sizes", [[1], [9, 4, 1], [600], [20] * 40])
def test_embeddings_by_cosine(tmp_path, capsys, sizes):
    x, truth = draw_pool(sizes, psi=np.full(256, 2.0))
    found, _ = printed(capsys, save(tmp_path, 7 * x))
    assert same_groups(list(found.values()), truth)
    assert found["u0000"] == "speaker1"
    assert binshift.cluster(f"scp:{tmp_path}/x.scp") == found


@pytest.mark.parametrize("options", [(), ("--threshold", 0)])
def test_embeddings_with_a_kaldi_plda(tmp_path, capsys, options):
    x, truth = draw_pool([12, 12, 5, 1], psi=PSI)
    transform, mean = np.random.default_rng(0).normal(size=(60, 60)), np.arange(60.0)
    write_plda(tmp_path / "plda", mean, transform, PSI)
    ark = save(tmp_path, x @ np.linalg.inv(transform).T + mean)
    found, _ = printed(capsys, ark, "--plda", tmp_path / "plda", *options)
    assert same_groups(list(found.values()), truth)


@pytest.mark.parametrize(
    ("second", "message"),
    [
        (np.ones(3), "u0001 has 3 dimensions"),
        (np.ones((5, 4)), "u0001 is a matrix"),
        (np.zeros(4), "u0001 is all zeros"),
        (np.full(4, np.nan), "NaN"),
    ],
)
def test_bad_embeddings_are_named(tmp_path, capsys, second, message):
    found, error = printed(capsys, save(tmp_path, [np.ones(4), second]), status=1)
    assert not found and message in error and "x.ark" in error


def test_mismatched_inputs_and_options_are_refused(tmp_path, capsys, monkeypatch):
    ark = save(tmp_path, np.eye(4))
    write_plda(tmp_path / "plda", np.zeros(3), np.eye(3), np.ones(3))
    for words, message in (
        ((ark, "--plda", tmp_path / "plda"), "is for 3 dimensions"),
        ((ark, tmp_path / "x.scp"), "listed twice"),
        ((ark, "a.wav"), "don't mix"),
        ((ark, "--accurate"), "not for embeddings"),
        ((ark, "--threshold", 5), "no cosine"),
        (("a.wav", "--threshold", 0.5), "not for audio"),
        (("dev/wav.scp",), "give the data directory"),
    ):
        assert message in printed(capsys, *words, status=1)[1]
    monkeypatch.setattr(clips, "MAX_CLIPS", 3)
    assert "more than 3 embeddings" in printed(capsys, ark, status=1)[1]


def test_a_folder_with_a_silent_and_a_broken_file(tmp_path, capsys, monkeypatch, voices):
    monkeypatch.chdir(tmp_path)
    (folder := tmp_path / "=my clips").mkdir()
    for number, files in enumerate(voices):
        for file in files:
            shutil.copy(file, folder / f"{number} {file.name}")
    write_wav(folder / "silent.wav", np.zeros(16000, np.float32))
    (folder / "broken.wav").write_text("not audio")
    found, error = printed(capsys, folder.name, "--jobs", 2, status=1)
    assert "broken.wav" in error and len(error.splitlines()) == 1
    assert found.pop("./=my clips/silent.wav") == "no_speech"
    assert list(found.values()) == [f"speaker{n}" for n in (1, 2, 3) for _ in range(6)]
    with pytest.raises(binshift.BinshiftError, match=r"broken\.wav"):
        binshift.cluster(folder)


def test_a_data_directory_with_segments(tmp_path, voices):
    wav = {file.stem: str(file) for files in voices for file in files}
    segments = {
        f"{name}-{n}": Segment(name, *times)
        for name in wav
        for n, times in enumerate([(0, 1.5), (1.5, -1)])
    }
    write_datadir(tmp_path, DataDir(wav, {name: name for name in segments}, segments))
    found = binshift.cluster(tmp_path)
    assert found.keys() == segments.keys()
    spoken = {name: speaker for name, speaker in found.items() if speaker}
    assert purity([name.split("-")[0] for name in spoken], list(spoken.values())).k > 90


def test_linking_follows_people_and_keeps_a_recordings_speakers_apart(voices):
    model = binshift.open_model()

    def recording(*talks):
        parts = [np.concatenate([read_audio(file) for file in files]) for files in talks]
        ends = np.cumsum([0, *map(len, parts)]) / 16000
        turns = Turns(Turn(ends[n], ends[n + 1], "abc"[n]) for n in range(len(parts)))
        samples = np.concatenate([np.zeros(0, np.float32), *parts])
        return speaker_embeddings(load_recording(samples, model, rate=16000), turns, model)

    ann, bo, cy = voices
    talks = (ann[:2], bo[:3]), (), (cy, bo[3:]), (ann[2:4], ann[4:])
    first, empty, second, twice = link_speakers([recording(*talk) for talk in talks], model)
    assert first == {"a": "speaker1", "b": "speaker2"} and empty == {}
    assert second == {"a": "speaker3", "b": "speaker2"}
    assert sorted(twice.values()) == ["speaker1", "speaker4"]
