import shutil

import numpy as np
import pytest
import soundfile

from binshift.cli.main import main
from binshift.core.arrays import SAMPLE_RATE
from binshift.errors import BinshiftError
from binshift.formats.audio import read_audio
from binshift.formats.rttm import read_rttm, write_rttm
from binshift.loading import load_recording
from binshift.model import BUNDLED, FORMAT_VERSION, load_model
from binshift.pipeline import analyse, diarize_recording
from binshift.recipe.conversations import labelled_lists, read_labelled
from binshift.scoring.der import Errors
from binshift.training.adaptation import Adaptable, _Trials, is_gain
from binshift.training.model_folder import check_destination, write_model
from binshift.training.tuning import Outcome, outcome

NAMES = ("studio01", "studio02", "studio03", "studio04")


@pytest.fixture
def labelled(shared, tmp_path):
    """The start of four conversations, with pauses of 1.2 s that the references bridge."""
    source, folder = shared / "corpus/conversations/dev", tmp_path / "labelled"
    for name in NAMES:
        write_rttm(folder / f"{name}.rttm", read_rttm(source / f"{name}.rttm"))
        samples = read_audio(source / f"{name}.opus")[: 25 * SAMPLE_RATE]
        samples = samples * (np.arange(len(samples)) / SAMPLE_RATE % 5 > 1.2)
        soundfile.write(folder / f"{name}.wav", samples, SAMPLE_RATE)
    (folder / "all.uem").write_text("".join(f"{name} 1 0 20\n" for name in NAMES))
    return folder


def save(folder, model=None, wccn=None, overwrite=False):
    model = model or load_model()
    write_model(folder, model, model.settings, wccn or {}, overwrite)


def test_it_learns_that_the_references_bridge_pauses(labelled, tmp_path, capsys):
    assert main(["tune", str(labelled), "-o", str(own := tmp_path / "own")]) == 0
    before, after = (float(row.split()[1]) for row in capsys.readouterr().out.splitlines()[1:3])
    assert after < before
    assert load_model(own).settings.diarization.bridge >= 120


def test_a_model_that_is_right_keeps_its_settings(labelled, tmp_path, capsys):
    """From a data directory, whose references are the model's own turns."""
    model, data = load_model(), tmp_path / "data"
    files = {name: labelled / f"{name}.wav" for name in NAMES[:3]}
    turns = {name: diarize_recording(load_recording(f, model), model) for name, f in files.items()}
    write_rttm(data / "rttm", turns)
    (data / "wav.scp").write_text("".join(f"{n} {labelled / n}.wav\n" for n in NAMES))
    assert main(["tune", str(data), "-o", str(tmp_path / "own")]) == 0
    printed = capsys.readouterr()
    assert "keeps its settings" in printed.out and NAMES[3] in printed.err
    assert load_model(tmp_path / "own").settings.diarization == model.settings.diarization
    for name in "wide/wccn.ark", "narrow/wccn.ark":
        assert (tmp_path / "own" / name).read_bytes() == (BUNDLED / name).read_bytes()


def test_the_written_model_is_the_one_that_was_tried(labelled, tmp_path):
    model, lists = load_model(), labelled_lists(labelled)
    talks = [read_labelled(lists, name, model) for name in NAMES] * 5
    trials = _Trials(talks, model)
    save(tmp_path / "own", wccn=trials.wccn(0, 2.0))
    own, (recording, reference) = load_model(tmp_path / "own"), talks[0]
    trial = Adaptable(model.settings.subsegments, model.settings.diarization, 2.0)
    assert trials.outcomes([0], trial) == [
        outcome([(reference, diarize_recording(recording, own))])
    ]

    save(tmp_path / "own", own, {False: np.linalg.inv(trials.wccn(0, 2.0)[False])})
    undone = load_model(tmp_path / "own")
    plain, once, twice = (analyse(recording, m).subsegments.vectors for m in (model, own, undone))
    assert not np.allclose(plain, once, atol=1e-3) and np.allclose(plain, twice, atol=1e-3)


def test_only_the_uem_is_used(labelled):
    recording, reference = read_labelled(labelled_lists(labelled), NAMES[0], load_model())
    assert len(recording.mfcc) == 2000 and max(turn.end for turn in reference) <= 20


def test_too_few_recordings_are_refused(labelled, tmp_path, capsys):
    for name in NAMES[2:]:
        (labelled / f"{name}.rttm").unlink()
    assert main(["tune", str(labelled), "-o", str(tmp_path / "own")]) == 1
    assert "needs 3 recordings" in capsys.readouterr().err and not (tmp_path / "own").exists()


def test_an_older_model_is_written_whole(tmp_path):
    old = shutil.copytree(BUNDLED, tmp_path / "old")
    for name in "turns.ark", "count.ark", "confidence.ark":
        (old / name).unlink()
    (old / "model.conf").write_text("--format-version=2\n")
    save(tmp_path / "own", before := load_model(old))
    after = load_model(tmp_path / "own")
    assert after.settings.format_version == FORMAT_VERSION
    assert all(
        map(
            np.array_equal,
            before.overlap_detector.layers,
            after.overlap_detector.layers,
            strict=True,
        )
    )
    assert all((after.folder / path.relative_to(BUNDLED)).exists() for path in BUNDLED.rglob("*"))


def test_only_its_own_folder_is_replaced(tmp_path):
    save(own := tmp_path / "own")
    save(own)
    (own / "notes.txt").write_text("mine")
    with pytest.raises(BinshiftError, match="was edited"):
        save(own)
    assert (own / "notes.txt").exists()
    save(own, overwrite=True)
    assert list(tmp_path.iterdir()) == [own] and not (own / "notes.txt").exists()
    for folder in tmp_path, own / "model.conf", own / "model.conf/inside", BUNDLED:
        with pytest.raises(BinshiftError):
            check_destination(folder, overwrite=True)


@pytest.mark.parametrize(
    ("missed", "stray", "gain"), [(0, 0, True), (0, 15, True), (0, 25, False), (2, 0, False)]
)
def test_one_stray_split_does_not_veto_a_gain_in_all_the_others(missed, stray, gain):
    before = [Outcome(Errors(40, 2, 0, 0), 1, 1)] * 10
    after = [Outcome(Errors(40, missed, 0, stray * (n == 0)), 1, 1) for n in range(10)]
    assert is_gain(before, after) == gain
