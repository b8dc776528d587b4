"""The models of earlier releases, taken from the repository's history, open whole."""

import subprocess

import numpy as np
import pytest
from speakers import generated_talk

import binshift
from binshift.accurate.load import accurate_settings
from binshift.features.mfcc import mfcc
from binshift.formats.audio import write_wav
from binshift.model import load_model
from binshift.recording import Recording


@pytest.fixture(scope="module")
def format_1(root, program, tmp_path_factory):
    return released_model("a3ebf30", root, program, tmp_path_factory)


@pytest.fixture(scope="module")
def format_2(root, program, tmp_path_factory):
    return released_model("069b9f1", root, program, tmp_path_factory)


@pytest.fixture(scope="module")
def format_4(root, program, tmp_path_factory):
    """Its count model has no layer that sees the other pairs, and it has no WCCN."""
    return released_model("327f076", root, program, tmp_path_factory)


@pytest.fixture(scope="module")
def format_3(root, program, tmp_path_factory):
    return released_model("1f403b6", root, program, tmp_path_factory)


def released_model(commit, root, program, tmp_path_factory):
    command = [program("git"), "archive", f"{commit}:binshift/bundled"]
    archive = subprocess.run(command, cwd=root, capture_output=True, check=False)
    if archive.returncode:
        pytest.skip("needs the repository's history")
    folder = tmp_path_factory.mktemp("model")
    subprocess.run([program("tar"), "x"], input=archive.stdout, cwd=folder, check=True)
    return folder


def first_values(folder, narrow):
    speaker_model = load_model(folder).speaker_model(narrow)
    raw = speaker_model.embedder.embed(Recording(mfcc(generated_talk())), np.array([[0, 300]]))
    return speaker_model.backend.transform(raw)[0, :4]


@pytest.mark.parametrize(
    ("narrow", "released"),
    [(False, [2.536, -2.505, 1.939, -2.288]), (True, [2.753, 0.157, -1.452, 2.901])],
)
def test_format_1_gives_the_vectors_of_its_release(format_1, narrow, released):
    np.testing.assert_allclose(first_values(format_1, narrow), released, atol=0.01)


def test_format_1_gives_the_speakers_and_changes_of_its_release(format_1):
    talk = generated_talk()
    assert len(binshift.diarize(talk, 16000, model=format_1).speakers) == 2
    changes = binshift.segment(talk, 16000, model=format_1)
    assert changes == pytest.approx([4.32, 8.34, 12.97, 17.16, 21.58], abs=0.02)


@pytest.mark.parametrize(
    ("narrow", "released"),
    [(False, [0.368, -1.38, 0.541, 0.067]), (True, [-0.738, -0.285, 0.778, 2.885])],
)
def test_format_2_gives_the_vectors_of_its_release(format_2, narrow, released):
    np.testing.assert_allclose(first_values(format_2, narrow), released, atol=0.01)


def test_format_2_gives_the_turns_of_its_release(format_2):
    turns = binshift.diarize(generated_talk(), 16000, model=format_2)
    ends = [4.31, 8.35, 13.01, 17.17, 21.59, 21.97, 22.43, 25.62]
    assert [turn.end for turn in turns] == pytest.approx(ends, abs=0.02)
    assert [turn.speaker for turn in turns] == ["speaker1", "speaker2"] * 4


@pytest.mark.parametrize(
    ("narrow", "released"),
    [(False, [0.368, -1.38, 0.541, 0.067]), (True, [-0.738, -0.285, 0.778, 2.885])],
)
def test_format_3_gives_the_vectors_of_its_release(format_3, narrow, released):
    np.testing.assert_allclose(first_values(format_3, narrow), released, atol=0.01)


def test_an_upgrade_keeps_the_settings_that_still_apply(format_1, format_3):
    first, third = load_model(format_1).settings, load_model(format_3).settings
    assert (first.diarization.bridge, first.diarization.overlap_reach) == (70, 70)
    assert (third.subsegments.overlap_threshold, third.subsegments.overlap_peak) == (0.66, 0)
    assert (third.narrow.high_freq, third.change.ml) == (3700, 86.09)
    stored = accurate_settings(load_model(format_3), format_3 / "accurate/campplus/accurate.conf")
    assert (stored.segmenter.detector_share, stored.diarization.overlap_reach) == (0.3, 100_000)


@pytest.mark.parametrize("name", ["format_1", "format_2", "format_3", "format_4"])
def test_every_format_serves_every_command(name, request, tmp_path):
    model, talk = binshift.open_model(request.getfixturevalue(name)), generated_talk()
    assert len(binshift.diarize(talk, 16000, model=model).speakers) == 2
    stream = binshift.Stream(16000, model=model)
    events = stream.push(talk) + stream.finish()
    assert len({event.speaker for event in events if isinstance(event, binshift.Turn)}) == 2
    for number, second in enumerate([0.5, 5, 9, 13.5]):
        write_wav(tmp_path / f"{number}.wav", talk[int(second * 16000) :][:48_000])
    assert list(binshift.cluster(tmp_path, model=model).values()) == ["speaker1", "speaker2"] * 2
