import shutil

import numpy as np
import pytest
from speakers import generated_talk, join, real_turns

import binshift
from binshift.change.binseg import detect_changes
from binshift.change.classifier import FILE_NAME, read_classifier
from binshift.change.refine import prune
from binshift.change.speech import Speech, propose
from binshift.change.statistics import STATISTICS
from binshift.cli.main import main
from binshift.features.mfcc import mfcc
from binshift.formats.audio import read_audio, write_wav
from binshift.formats.rttm import read_rttm, write_rttm
from binshift.model import BUNDLED
from binshift.neural.classifier import write_classifier
from binshift.scoring.changes import ChangeScore, score_changes, speaker_changes
from binshift.training.classifier import train_change_classifier
from binshift.training.detector import DetectorTraining
from binshift.turns import Turn


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """The command, in a folder with talk.wav and talk.rttm."""
    monkeypatch.chdir(tmp_path)
    write_wav("talk.wav", generated_talk())
    write_rttm("talk.rttm", {"talk": [Turn(4 * n, 4 * n + 4, "ab"[n % 2]) for n in range(6)]})
    return lambda line: (main(line.split()), *capsys.readouterr())


def speech_with_pauses(phrases):
    frames = np.arange(100 * phrases)
    noise = np.random.default_rng(0).normal(size=(len(frames), 13))
    return Speech(frames + 50 * (frames // 100), noise, np.ones(len(frames)))


def test_every_pause_is_proposed_and_its_change_lies_midway():
    speech = speech_with_pauses(4)
    assert propose(speech).tolist() == [100, 200, 300]
    assert speech.change_frames(propose(speech)).tolist() == [125, 275, 425]


def test_a_boundary_is_classified_again_when_its_neighbour_goes():
    def score_edges(edges, chosen):  # only 500 is a change, and it shows once both sides are whole
        both = edges[chosen + 1] - edges[chosen - 1]
        return np.where(edges[chosen] == 500, np.where(both == 900, 1.1, -3), -6)

    nodes = prune(speech_with_pauses(9), score_edges)
    assert len(nodes) == 8
    assert nodes[nodes["path_gain"] > -2].tolist() == [(500, 0, 900, 1.25, 1.25)]


def test_the_classifier_learns_and_survives_its_file(tmp_path):
    features = np.random.default_rng(0).normal(50, 10, (4000, 3)).astype(np.float32)
    truth = (features[:, 0] > 50) ^ (features[:, 1] > 50)
    settings = DetectorTraining(24, 0, 200, 0.02, 0.03)
    trained = train_change_classifier(features, truth.astype(np.float32), settings)
    write_classifier(tmp_path / FILE_NAME, trained)
    assert np.mean((read_classifier(tmp_path)(features) > 0) == truth) > 0.9


@pytest.mark.parametrize("pause", [0, 5])
@pytest.mark.parametrize("level", [1, 0.001])
def test_real_changes_are_found_with_and_without_pauses(shared, pause, level):
    samples, truth = join(real_turns(shared, [0, 3, 1, 5, 2, 7, 4, 6, 8]), pause)
    assert score_changes(truth, binshift.segment(level * samples, 16_000)).f > 80


def test_one_speaker_has_hardly_a_change(shared):
    found = [binshift.segment(turn, 16_000) for turn in real_turns(shared, range(3, 9), 30)]
    assert sum(map(len, found)) <= 4


def test_refined_beats_binseg_on_conversations(shared):
    refined = plain = ChangeScore()
    for path in sorted((shared / "corpus" / "conversations" / "dev").glob("*.opus"))[::3]:
        truth = speaker_changes(read_rttm(path.with_suffix(".rttm"))[path.stem])
        refined += score_changes(truth, binshift.segment(path))
        plain += score_changes(truth, binshift.segment(path, threshold=70))
    assert refined.f > plain.f + 10


@pytest.mark.parametrize("seconds", [0, 0.01, 0.5, 30])
@pytest.mark.parametrize("options", [{}, {"statistic": "i2"}, {"online": True}])
def test_silence_has_no_change(seconds, options):
    assert binshift.segment(np.zeros(int(seconds * 8000)), 8000, **options) == []


def test_a_threshold_selects_plain_binseg_unchanged(run):
    changes = detect_changes(mfcc(read_audio("talk.wav"))[:, 1:13], STATISTICS["ml"], 60)
    status, out, _ = run("segment talk.wav --threshold 60")
    assert status == 0
    assert len(changes) > 3
    np.testing.assert_allclose(np.array(out.split(), float), changes / 100 + 0.0075, atol=1e-3)


def test_the_options_that_sweep_prints_give_the_f_that_it_prints(run, tmp_path):
    status, out, _ = run("sweep talk.rttm talk.wav --curves curves.tsv")
    _, *rows = out.splitlines()
    assert (status, len(rows)) == (0, 4)
    for row in rows:
        options, f, _, _, default = row.rsplit(maxsplit=4)
        found = np.array(run(f"segment talk.wav {options}")[1].split(), float)
        assert score_changes(range(4, 24, 4), found).f == pytest.approx(float(f), abs=0.05)
        assert float(f) >= float(default)
    assert len((tmp_path / "curves.tsv").read_text().splitlines()) > 600


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("segment missing.wav", "missing.wav"),
        ("segment talk.wav --threshold nan", "not a number"),
        ("segment talk.wav --log-odds 9", "between"),
        ("segment talk.wav --log-odds 0 --online", "refined detector"),
        ("segment talk.wav --model bare", FILE_NAME),
        ("sweep talk.rttm other.wav", "no recording called other"),
        ("sweep alone.rttm talk.wav", "no change of speaker"),
    ],
)
def test_bad_input_gives_one_line(run, line, cause):
    shutil.copytree(BUNDLED, "bare", ignore=shutil.ignore_patterns(FILE_NAME, "accurate"))
    write_rttm("alone.rttm", {"talk": [Turn(0, 24, "a")]})
    status, out, err = run(line)
    assert (status, out, err.count("\n")) == (1, "", 1)
    assert cause in err
