import re
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import scipy.stats

from binshift.errors import BinshiftError
from binshift.formats.rttm import write_rttm
from binshift.formats.table import write_table
from binshift.recipe.ablation import STEPS
from binshift.recipe.report import diarization
from binshift.recipe.report.change_claims import verdict
from binshift.recipe.report.comparisons import other_systems, paired_test
from binshift.recipe.report.runs import read_runs
from binshift.recipe.report.section import Table
from binshift.turns import Turn

HOSTILE = "=<script>|$\\x$"
TRUTH = [Turn(0, 10.5, "a"), Turn(10.5, 21, "b")]  # 20 s outside the collars


def prepare(folder):
    data, exp = folder / "da ta", folder / "e xp"
    groups = {"good": "studio", "merged": "studio", HOSTILE: HOSTILE}
    write_table(data / "conv_test/wav.scp", dict.fromkeys(groups, "unused.wav"))
    write_table(data / "conv_test/reco2group", groups)
    write_rttm(data / "conv_test/rttm", dict.fromkeys(groups, TRUTH))
    outputs = {"good": TRUTH, "merged": [Turn(0, 21, "x")]}  # and no speech found in the third
    write_rttm(exp / "diarization/default/conv_test/rttm", outputs)
    write_rttm(exp / "diarization/count_given/conv_test/rttm", dict.fromkeys(groups, TRUTH))
    return data, exp


def run_report(root, data, exp):
    command = [sys.executable, root / "local/report.py", data, exp]
    return subprocess.run(command, cwd=root, capture_output=True, text=True)


@pytest.fixture(scope="module")
def exp(root, tmp_path_factory):
    data, exp = prepare(tmp_path_factory.mktemp("report"))
    (data / "synthetic").touch()
    (exp / "results").mkdir()
    (exp / "results/stages.tsv").write_text("stage\tname\tseconds\n1\tb\t9\n0\ta\t30\n1\tb\t60\n")
    variants = exp / "diarization/default/conv_test/variants"
    merged = {"good": [Turn(0, 21, "x")], "merged": [Turn(0, 21, "x")]}
    for name in [f"step_{number}" for number in range(len(STEPS))] + ["count_given", "delay_8"]:
        write_rttm(variants / name, merged)
    write_rttm(variants / "method_ahc", {"good": TRUTH, "merged": TRUTH})
    write_rttm(exp / "diarization/theirs/any name.RTTM", {"good": TRUTH})
    result = run_report(root, data, exp)
    assert (result.returncode, result.stderr) == (0, "")
    return exp


def test_the_tables_hold_the_right_figures(exp):
    table = pd.read_csv(exp / "results/diarization_default.tsv", sep="\t", index_col="condition")
    assert table.loc["studio", ["DER", "confusion", "right count"]].tolist() == [25, 25, 1]
    assert table.loc["all", ["DER", "miss", "recordings"]].tolist() == [50, 33.3333, 3]
    assert pd.read_csv(exp / "results/diarization_count_given.tsv", sep="\t")["DER"].max() == 0
    results = (exp / "RESULTS.md").read_text("utf-8")
    assert "DER on test: **50.0%**" in results
    assert f"| test | {next(iter(STEPS))} | 66.7 |" in results
    assert "Zdansky (2006)" in results and "Salmun, Opher and Lapidot (2016)" in results
    assert "**1.5 min**" in results


def test_outside_systems_methods_and_delays_are_compared(exp):
    def table(name):
        return pd.read_csv(exp / f"results/diarization_{name}.tsv", sep="\t")

    columns = ["system", "Δ", "verdict", "recordings without turns"]
    assert table("systems").loc[0, columns].tolist() == ["theirs", 16.6667, "too few recordings", 1]
    studio = table("methods").query("condition == 'studio'")
    assert dict(zip(studio.method, studio.DER, strict=True)) == {"default": 25, "ahc": 0}
    studio = table("steadiness").set_index("condition").loc["studio"]
    columns = ["mean DER", "same count (%)", "worst cost of the true count"]
    assert studio[columns].tolist() == [37.5, 50, 50]


def test_a_system_that_is_worse_on_every_recording_is_called_worse(tmp_path):
    names = [f"r{number}" for number in range(8)]
    write_table(tmp_path / "conv_a/wav.scp", dict.fromkeys(names, "unused.wav"))
    write_rttm(tmp_path / "conv_a/rttm", dict.fromkeys(names, TRUTH))
    write_rttm(tmp_path / "diarization/default/conv_a/rttm", dict.fromkeys(names, TRUTH))
    write_rttm(tmp_path / "diarization/theirs/all.rttm", dict.fromkeys(names, TRUTH[:1]))
    _, table = other_systems(list(read_runs(tmp_path, tmp_path)))
    row = table.rows.iloc[0]
    assert (row["Δ"], row.low, row.high, row.verdict) == (50, 50, 50, "worse")
    assert row.p == pytest.approx(2 / 2**8, abs=0.006)  # four standard errors of the resampling


def test_only_what_the_uem_names_is_scored(tmp_path):
    data, exp = prepare(tmp_path)
    (data / "conv_test/uem").write_text("merged 1 0 10\n")
    run = next(read_runs(data, exp))
    assert run.scores["merged"].errors.der == 0


@pytest.mark.parametrize("shift", [0, 0.5, 1.5])
def test_the_paired_test_agrees_with_scipys_exact_one(shift):
    differences = np.random.default_rng(0).normal(shift, 1, 10)
    low, high, p = paired_test(differences, np.full(10, 100.0))
    exact = scipy.stats.permutation_test([differences], np.sum, permutation_type="samples")
    assert p == pytest.approx(exact.pvalue, abs=0.025)
    assert low < differences.mean() < high


def test_a_claim_holds_only_if_its_whole_interval_does():
    assert verdict(0.2, 1.5, 0, 2) == "holds"
    assert verdict(5.2, 27.9, 0, 2) == "does not hold: it is more"
    assert verdict(-0.5, 1.5, 0, 2).startswith("not shown")


def test_the_page_needs_nothing_else(exp):
    page = (exp / "report/index.html").read_text("utf-8")
    targets = re.findall(r'(?:src|href)="([^"]*)"', page)
    assert all(target.startswith(("data:", "#")) for target in targets)
    assert sum(target.startswith("data:image/png") for target in targets) == 4


def test_the_pictures_in_the_markdown_exist(exp):
    links = re.findall(r"!\[.*\]\((.*)\)", (exp / "RESULTS.md").read_text("utf-8"))
    assert len(links) == 4 and all((exp / link).is_file() for link in links)


def test_names_stay_text(exp):
    assert "<script" not in (exp / "report/index.html").read_text("utf-8")
    assert r"| =\<script>\|$\\x$ |" in (exp / "RESULTS.md").read_text("utf-8")
    assert "\t=" not in (exp / "results/diarization_recordings.tsv").read_text("utf-8")


@pytest.mark.parametrize("name", ["RESULTS.md", "report/index.html"])
def test_synthetic_results_say_so(exp, name):
    assert "synthetic: do not quote them" in (exp / name).read_text("utf-8")


def test_without_results_the_stages_to_run_are_named(root, tmp_path):
    result = run_report(root, tmp_path, tmp_path)
    assert result.returncode == 1 and "run stage 4, 8 or 9 first" in result.stderr


def test_output_for_other_recordings_is_not_scored(tmp_path):
    data, exp = prepare(tmp_path)
    write_table(data / "conv_test/wav.scp", {"good": "unused.wav"})
    with pytest.raises(BinshiftError, match="run stage 9 again"):
        diarization.section(data, exp)


def test_cells_are_rounded_by_column():
    rows = pd.DataFrame({"name": ["a", None], "h": [0.355, None], "F": [1.26, 2], "n": [1, 2]})
    table = Table("t", "", rows, {"h": 3})
    assert table.cells()[1:] == [["a", "0.355", "1.3", "1"], ["–", "–", "2.0", "2"]]
    assert table.numeric() == [False, True, True, True]
