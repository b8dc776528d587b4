"""The recipe replaces only what it wrote."""

import subprocess

import pytest

from binshift.errors import BinshiftError
from binshift.formats.datadir import DataDir, read_datadir, write_datadir
from binshift.recipe import outputs
from binshift.recipe.corpora.ownership import runs_on_generated_voices, spare_real_model
from binshift.recipe.lists import write_derived


@pytest.fixture
def exp(tmp_path):
    (tmp_path / "exp/.stages").mkdir(parents=True)
    return tmp_path / "exp"


def step(folder, text="ours", killed=False):
    outputs.claim([folder])
    folder.mkdir(exist_ok=True)
    (folder / "result").write_text(text)
    if not killed:
        outputs.release([folder])


@pytest.mark.parametrize("killed", [False, True])
def test_a_step_replaces_its_own_files(exp, killed):
    step(exp / "a", "first", killed)
    step(exp / "a", "second")
    assert (exp / "a/result").read_text() == "second"


@pytest.mark.parametrize(("name", "cause"), [("result", "has changed"), ("notes", "not written")])
def test_a_file_of_the_users_stops_it(exp, name, cause, monkeypatch):
    step(exp / "a")
    (exp / "a" / name).write_text("mine")
    with pytest.raises(BinshiftError, match=f"a/{name}: .*{cause}.*--overwrite"):
        step(exp / "a")
    assert (exp / "a" / name).read_text() == "mine"
    monkeypatch.setenv("BINSHIFT_OVERWRITE", "true")
    step(exp / "a")
    assert (exp / "a/result").read_text() == "ours"


def test_a_claim_outlasts_that_of_a_step_inside_it(root, exp):
    start = '. utils/outputs.sh; claim "$0"'
    lines = f"""{start}; bash -c '{start}' "$0"; sleep 0.02; echo late > "$0"; false"""
    assert subprocess.run(["bash", "-c", lines, exp / "a"], cwd=root).returncode == 1
    outputs.check([exp / "a"])
    (exp / "a").write_text("edited")
    with pytest.raises(BinshiftError, match="has changed"):
        outputs.check([exp / "a"])


def test_another_runs_files_are_not_ours_through_a_link(exp, tmp_path):
    (tmp_path / "other/.stages").mkdir(parents=True)
    step(tmp_path / "other/a")
    (exp / "a").symlink_to(tmp_path / "other/a")
    with pytest.raises(BinshiftError, match="not written by the recipe"):
        step(exp / "a")


def test_a_link_to_an_empty_folder_on_another_disk_serves(exp, tmp_path):
    (tmp_path / "disk").mkdir()
    (exp / "a").symlink_to(tmp_path / "disk")
    step(exp / "a")
    step(exp / "a", "second")
    assert (tmp_path / "disk/result").read_text() == "second"


@pytest.mark.parametrize(
    ("script", "name"), [("make_mfcc.sh", "feats.scp"), ("detect_speech.sh", "vad.scp")]
)
def test_a_users_features_survive_behind_a_link(root, exp, tmp_path, script, name):
    write_datadir(tmp_path / "kaldi", DataDir({"a": "a.wav"}, {"a": "a"}))
    (tmp_path / "kaldi" / name).write_text("a mine.ark:2\n")
    (tmp_path / "conv_mine").symlink_to(tmp_path / "kaldi")
    command = [f"steps/{script}", exp, tmp_path / "conv_mine"]
    result = subprocess.run(command, cwd=root, capture_output=True, text=True)
    assert result.returncode == 1 and f"{name}: was not written by the recipe" in result.stderr
    assert (tmp_path / "kaldi" / name).read_text() == "a mine.ark:2\n"


def test_a_users_own_derived_lists_are_used_as_they_are(tmp_path):
    mine, first, second = (DataDir({name: "x.wav"}, {name: name}) for name in "abc")
    write_datadir(tmp_path / "train_aug", mine)
    for lists in (first, second):
        write_derived(tmp_path / "train_aug", lists)
        write_derived(tmp_path / "test_short", lists)
    assert read_datadir(tmp_path / "train_aug") == mine
    assert read_datadir(tmp_path / "test_short") == second


def test_generated_voices_never_replace_a_real_model(exp, tmp_path):
    assert runs_on_generated_voices(tmp_path / "no data yet", "")
    (exp / "model.conf").write_text("--synthetic=true\n")
    spare_real_model(exp)
    (exp / "model.conf").write_text("--synthetic=false\n")
    with pytest.raises(BinshiftError, match="another --exp"):
        spare_real_model(exp)


@pytest.mark.parametrize(("first", "second"), [("false", "sleep 0"), ("sleep 60", "false")])
def test_a_failure_in_or_beside_the_background_ends_the_script(root, first, second):
    lines = (
        f"set -e; . utils/outputs.sh; in_background {first}; {second}; wait_for_background; echo"
    )
    result = subprocess.run(["bash", "-c", lines], cwd=root, capture_output=True, timeout=20)
    assert (result.returncode, result.stdout) == (1, b"")
