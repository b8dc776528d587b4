import json
import subprocess
import sys

import pytest

from binshift.cli.main import main
from binshift.formats.rttm import write_rttm
from binshift.turns import Turn

REFERENCE = {"a.b-1": [Turn(0, 10, "ann"), Turn(10, 20, "bob")], "007": [Turn(0, 20, "1")]}
SYSTEM = {"a.b-1": [Turn(0, 10.5, "x"), Turn(10.5, 18, "y")], "007": [Turn(0, 22, "01")]}


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_rttm("ref.rttm", REFERENCE)
    write_rttm("sys.rttm", SYSTEM)


@pytest.fixture
def score(capsys):
    def run(*arguments):
        assert main(["score", *arguments, "--json"]) == 0
        output = capsys.readouterr()
        return json.loads(output.out, parse_constant=pytest.fail) | {"notes": output.err}

    return run


@pytest.fixture
def script(root):
    def run(name, *arguments):
        command = [sys.executable, root / "utils" / name, *arguments]
        return subprocess.run(command, capture_output=True, text=True)

    return run


def test_json_pools_time_for_der_and_speakers_for_jer(score):
    result = score("ref.rttm", "sys.rttm")
    jer = 100 * (0.5 / 10.5 + 2.5 / 10 + 2 / 22) / 3
    expected = {"der": 11.25, "jer": jer, "scored": 40, "missed": 2, "false_alarm": 2}
    expected |= {"confusion": 0.5, "right_count": 2, "count_error": 0, "change_f": 100}
    assert {name: result["total"][name] for name in expected} == pytest.approx(expected)
    assert {name: s["der"] for name, s in result["recordings"].items()} == {
        "007": 10,
        "a.b-1": 12.5,
    }
    assert result["notes"] == ""


def test_the_table_states_its_protocol(capsys):
    assert main(["score", "ref.rttm", "sys.rttm", "--collar", "0.25", "--skip-overlap"]) == 0
    output = capsys.readouterr().out
    assert "collar of 0.25 s on each side of every reference boundary, overlap skipped" in output
    assert output.splitlines()[3].split()[:3] == ["all", "recordings", f"{100 * 3.75 / 38.5:.2f}"]


def test_folders_lists_and_data_directories_equal_one_file(score, tmp_path):
    write_rttm("out put/one.RTTM", {"007": SYSTEM["007"]})
    write_rttm("out put/deeper/two.rttm", {"a.b-1": SYSTEM["a.b-1"]})
    (tmp_path / "out put/._one.rttm").write_bytes(b"\0\5")
    (tmp_path / "list").write_text("# outputs\r\nout put/one.RTTM\r\n\r\nout put/deeper/two.rttm")
    write_rttm("data/rttm", REFERENCE)
    write_rttm("data/split2/1/rttm", REFERENCE)
    assert score("data", "out put") == score("ref.rttm", "list") == score("ref.rttm", "sys.rttm")


def test_a_pipe_is_read(tmp_path):
    command = [sys.executable, "-m", "binshift", "score", "ref.rttm", "/dev/stdin", "--json"]
    turns = (tmp_path / "sys.rttm").read_bytes()
    output = subprocess.run(command, input=turns, capture_output=True, check=True).stdout
    assert json.loads(output)["total"]["der"] == 11.25


def test_no_recording_vanishes(score, tmp_path):
    write_rttm("sys.rttm", {"7": [Turn(0, 4, "x")], "a.b-1": SYSTEM["a.b-1"]})
    (tmp_path / "uem").write_text("a.b-1 1 30 40\nquiet 1 0 9\n")
    result = score("ref.rttm", "sys.rttm", "--uem", "uem")
    rates = {name: (s["der"], s["jer"]) for name, s in result["recordings"].items()}
    assert rates == {"007": (100, 100), "7": (100, 100), "a.b-1": (0, 0), "quiet": (0, 0)}
    assert result["total"]["der"] == 120
    assert "007: not in sys.rttm" in result["notes"]
    assert "7: not in ref.rttm" in result["notes"]
    assert "007, 7: not in uem" in result["notes"]


def test_the_uem_bears_on_speakers_and_changes(score, tmp_path):
    (tmp_path / "uem").write_text("a.b-1 1 0 6\na.b-1 1 4 10.2\n007 1 0 0\n")
    result = score("ref.rttm", "sys.rttm", "--uem", "uem")["total"]
    assert (result["scored"], result["confusion"]) == (10.2, 0.2)
    assert (result["reference_speakers"], result["system_speakers"]) == (2, 1)
    assert (result["count_error"], result["change_recall"]) == (0.5, 0)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["ref.rttm", "absent"], "absent: No such file"),
        (["ref.rttm", "."], "is also in ref.rttm"),
        (["ref.rttm", "empty"], "empty: no .rttm files"),
        (["ref.rttm", "uem"], "uem:1: not an RTTM line"),
        (["ref.rttm", "sys.rttm", "--uem", "uem"], "uem: names none of the recordings"),
    ],
)
def test_bad_input_gives_one_line(capsys, tmp_path, arguments, cause):
    (tmp_path / "empty").mkdir()
    (tmp_path / "uem").write_text("007.wav 1 0 9\n")
    assert main(["score", *arguments]) == 1
    output = capsys.readouterr()
    assert not output.out and cause in output.err and output.err.count("\n") == 1


@pytest.mark.parametrize("collar", ["-1", "nan", "inf", "0,25"])
def test_a_bad_collar_is_refused(capsys, collar):
    with pytest.raises(SystemExit):
        main(["score", "ref.rttm", "sys.rttm", f"--collar={collar}"])
    assert "the collar must be" in capsys.readouterr().err


def test_the_der_script(script):
    output = script("score_der.py", "ref.rttm", "sys.rttm", "--json").stdout
    assert json.loads(output)["total"]["der"] == 11.25


def test_the_changes_script(script, tmp_path):
    (tmp_path / "times").write_text("15.00\n10.12\n")
    assert "holds 2 recordings" in script("score_changes.py", "ref.rttm", "times").stderr
    write_rttm("one.rttm", {"a": REFERENCE["a.b-1"]})
    output = script("score_changes.py", "one.rttm", "times").stdout
    assert "R 100.00%  P 50.00%  F 66.67%" in output and "Δ2/3 120 ms" in output


def test_the_clusters_script(script, tmp_path):
    (tmp_path / "true").write_text("my clip.wav\tAnn Lee\nb.wav bob\n")
    (tmp_path / "found").write_text("b.wav\t1\nmy clip.wav\t1\n")
    (tmp_path / "part").write_text("b.wav\t1\n")
    assert (
        "ACP 50.00%  ASP 100.00%  K 70.71%" in script("score_clusters.py", "true", "found").stdout
    )
    assert "part: lacks 1 of the clips" in script("score_clusters.py", "true", "part").stderr
