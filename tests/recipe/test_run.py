"""The whole recipe on generated voices, in a path with spaces."""

import subprocess

import pytest

import binshift
from binshift.formats.datadir import read_datadir
from binshift.formats.rttm import read_rttm, write_rttm
from binshift.model import load_model
from binshift.recipe import outputs
from binshift.training.tuning import outcome


@pytest.fixture(scope="module")
def folder(recipe_run):
    return recipe_run


@pytest.fixture(scope="module")
def run(root, folder):
    def call(*words, exp="exp"):
        command = [root / "run.sh", "--data", folder / "data", "--exp", folder / exp, *words]
        return subprocess.run(command, capture_output=True, text=True, check=False)

    return call


def test_it_reports_synthetic_results_that_are_far_from_chance(run, folder):
    assert "synthetic" in (folder / "exp/RESULTS.md").read_text()
    assert (folder / "exp/report/index.html").stat().st_size > 50_000
    references = read_rttm(folder / "data/conv_test/rttm")
    found = read_rttm(folder / "exp/diarization/count_given/conv_test/rttm")
    errors, right, count = outcome((references[name], found[name]) for name in references)
    assert errors.der < 25
    assert right == count


def test_the_library_gives_the_recipes_turns(run, folder, tmp_path):
    audio = read_datadir(folder / "data/conv_test").wav
    turns = {name: binshift.diarize(audio[name], model=folder / "exp/model") for name in audio}
    write_rttm(tmp_path / "rttm", turns)
    recipe = folder / "exp/diarization/default/conv_test/rttm"
    assert (tmp_path / "rttm").read_text() == recipe.read_text()


def test_every_data_directory_is_valid(run, root, folder):
    for path in (folder / "data").glob("*/wav.scp"):
        check = [root / ".venv/bin/python", root / "utils/validate_data_dir.py", path.parent]
        result = subprocess.run(check, capture_output=True, text=True, check=False)
        assert result.returncode == 0, result.stdout + result.stderr


def test_a_stage_without_its_inputs_names_the_one_to_run(run):
    result = run("--stage", "6", exp="empty")
    assert result.returncode
    assert "--stage 0" in result.stderr


def test_training_repeats_exactly_with_other_jobs(run, folder):
    def parts():
        return {path: path.read_bytes() for path in (folder / "exp/model_parts").glob("*/*.ark")}

    before = parts()
    assert run("--stage", "5", "--stop-stage", "7", "--nj", "3").returncode == 0
    assert len(before) == 10
    assert parts() == before


def test_nothing_it_wrote_is_taken_for_the_users(run, folder):
    outputs.check([*(folder / "exp").glob("[!.]*"), *(folder / "data").glob("*/*s.scp")])
    assert load_model(folder / "exp/model").settings.synthetic
