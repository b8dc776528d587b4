import shutil
import subprocess

import pytest

from binshift.errors import BinshiftError
from binshift.recipe.stamps import Stages

AFTER = {0: [], 1: [0], 2: [1], 3: [2], 4: [2], 5: [3, 4]}

RECIPE = """#!/usr/bin/env bash
# A recipe.
set -euo pipefail
stage=0 stop_stage=2 corpus= data="my data" exp="my exp" cmd=utils/run.py work=:
. utils/parse_options.sh
. utils/stages.sh
if stage 0 "Lists"; then touch "$data/synthetic"; fi
if stage 1 "Some work" after=0 conf=a; then $cmd JOB=1:1 "$exp/log/JOB.log" $work; fi
if stage 2 "More" after=1; then echo done; fi
end_stages
"""


@pytest.fixture(autouse=True)
def work(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("BINSHIFT_CONF", raising=False)
    write(tmp_path / "conf/a.conf", "--size=1\n")
    (tmp_path / "conf/synthetic").mkdir()
    return tmp_path


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def run_stage(stages, stage):
    stages.begin(stage, "name", AFTER[stage], ["a"] if stage == 3 else [])
    if stage < 2:
        write(stages.data / ("train", "train_short")[stage] / "wav.scp", "a a.wav\n")
    write(stages.exp / f"stage{stage}/result", "")
    stages.finish(stage)


@pytest.fixture
def finished(work):
    stages = Stages(work / "data", work / "exp")
    for stage in AFTER:
        run_stage(stages, stage)
    return stages


@pytest.fixture
def recipe(work, root):
    (work / "utils").symlink_to(root / "utils")
    write(work / "run.sh", RECIPE)
    return lambda *options: subprocess.run(
        ["bash", "run.sh", *options], capture_output=True, text=True
    )


@pytest.mark.parametrize(
    ("path", "text", "first", "cause"),
    [
        ("conf/a.conf", "--size=2\n", 3, "a.conf have changed"),
        ("data/train/wav.scp", "b b.wav\n", 0, "train have changed"),
        ("data/conv_dev/wav.scp", "b b.wav\n", 0, "conv_dev have changed"),
        ("data/train_short/wav.scp", "b b.wav\n", 2, "train_short have changed"),
        ("exp/stage4", None, 4, "result is gone"),
        ("data", None, 0, "is not the data that it ran on"),
        ("exp", None, 0, "has not run"),
    ],
)
def test_a_change_names_the_first_stage_to_run(finished, work, path, text, first, cause):
    if text:
        write(work / path, text)
    else:
        shutil.rmtree(work / path)
    with pytest.raises(BinshiftError, match=f"{cause}.*--stage {first}$"):
        run_stage(finished, 5)
    for stage in range(first, 6):
        run_stage(finished, stage)


def test_only_what_a_stage_builds_on_matters(finished, work):
    write(work / "conf/a.conf", "# the same value\n\n--size=1\n")
    run_stage(finished, 5)
    write(work / "conf/a.conf", "--size=2\n")
    run_stage(finished, 4)


def test_a_set_to_report_on_can_be_added_at_any_time(finished, work):
    write(work / "data/conv_mine/wav.scp", "b b.wav\n")
    run_stage(finished, 5)
    assert len(finished.finished()) == 6


def test_a_stage_can_depend_on_one_option_of_a_file(finished, work):
    finished.begin(4, "name", [2], ["a/size"])
    finished.finish(4)
    write(work / "conf/a.conf", "--size=1\n--other=2\n")
    finished.begin(6, "name", [4], [])
    write(work / "conf/a.conf", "--size=2\n")
    with pytest.raises(BinshiftError, match=r"a\.conf have changed"):
        finished.begin(6, "name", [4], [])


def test_an_edit_counts_under_a_scaled_size_and_is_announced(recipe, work):
    write(work / "conf/a.conf", "--size=40\n")
    write(work / "conf/synthetic/a.conf", "--size=*0.25\n")
    assert "conf/synthetic/a.conf sets --size=10 (for 40)" in recipe().stderr
    (work / "conf/synthetic/a.conf").rename(work / "conf/synthetic/typo.conf")
    assert "typo.conf: nothing reads it" in recipe().stderr


def test_a_small_corpus_brings_its_sizes_whatever_its_folder_is_called(recipe, work):
    write(work / "run.sh", RECIPE.replace('touch "$data/synthetic"', ":"))
    write(work / "12:00/.sizes/a.conf", "--size=*3\n")
    assert "12:00/.sizes/a.conf sets --size=3 (for 1)" in recipe("--data", "12:00").stderr


def test_a_rerun_outdates_what_was_built_on_it(finished):
    run_stage(finished, 2)
    with pytest.raises(BinshiftError, match=r"stage 2 has run again since.*--stage 3$"):
        run_stage(finished, 5)


def test_another_experiment_that_rewrites_the_features_is_noticed(finished, work):
    for stage in range(3):
        run_stage(Stages(work / "data", work / "exp2"), stage)
    with pytest.raises(BinshiftError, match="another run has rewritten it"):
        run_stage(finished, 3)


def test_a_failed_run_resumes(recipe, work):
    assert recipe("--work", "false").returncode == 1
    assert "needs stage 1, which did not finish" in recipe("--stage", "2").stderr
    assert recipe("--stage=1").stdout == "done\n"
    rows = (work / "my exp/results/stages.tsv").read_text().splitlines()
    assert [row.split("\t")[1] for row in rows] == ["name", "Lists", "Some work", "More"]


def test_two_runs_at_once_are_refused(recipe, work):
    assert recipe("--work", "bash run.sh").returncode == 1
    assert "my exp: another run is using it" in (work / "my exp/log/1.log").read_text()


def test_a_launcher_that_clears_the_environment_still_gets_the_settings(recipe, work):
    write(work / "queue", 'env -i PATH="$PATH" utils/run.py "$@"')
    assert recipe("--cmd", "bash queue --mem 1G", "--work", "printenv").returncode == 0
    assert "BINSHIFT_CONF=conf:conf/synthetic\n" in (work / "my exp/log/1.log").read_text()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--stag 1", "unknown option --stag"),
        ("--stage", "--stage needs a value"),
        ("--stage two", "takes a whole number"),
        ("--stage 3", "there is no stage"),
    ],
)
def test_bad_options(recipe, options, message):
    result = recipe(*options.split())
    assert result.returncode == 2 and message in result.stderr


def test_help_is_the_top_comment(recipe):
    assert recipe("--help").stdout == "A recipe.\n"
