import io
import json
import subprocess

import pandas as pd
import pytest
import webvtt
from praatio import textgrid

from binshift.formats.export import FORMATS, clock
from binshift.formats.rttm import read_rttm
from binshift.turns import Turn

ODD = 'Zoë"<b>&,'
TURNS = [Turn(0, 1.5, "ann"), Turn(1.25, 3, ODD), Turn(3, 4, "ann"), Turn(4, 3700.007, "ann")]
DURATION = 3701.0


@pytest.fixture
def saved(tmp_path):
    def save(name, turns=TURNS, duration=DURATION):
        path = tmp_path / f"call{FORMATS[name].suffix}"
        path.write_text(FORMATS[name].render("call", turns, duration), "utf-8")
        return str(path)

    return save


def run(*command):
    return subprocess.run(command, capture_output=True, encoding="utf-8", check=True).stdout


def test_rttm(saved):
    assert read_rttm(saved("rttm")) == {"call": TURNS}


def test_json_of_several_recordings_is_json_lines():
    lines = [FORMATS["json"].body(name, TURNS, DURATION) for name in "ab"]
    assert [Turn(**turn) for turn in json.loads(lines[0])["turns"]] == TURNS
    table = pd.read_json(io.StringIO("".join(lines)), lines=True)
    assert table["recording"].tolist() == ["a", "b"]
    assert table["speakers"][0] == ["ann", ODD]


def test_csv(saved):
    table = pd.read_csv(saved("csv"), index_col="recording")
    assert list(table.itertuples(index=False, name=None)) == TURNS


def test_csv_holds_no_formula():
    row = FORMATS["csv"].body("=1+1", [Turn(0, 1, "@cmd")], 1)
    assert row == "'=1+1,0.000,1.000,'@cmd\n"


def test_audacity_labels_are_start_end_and_text_between_tabs():
    assert FORMATS["audacity"].render("call", TURNS[:1], 2) == "0.000000\t1.500000\tann\n"


def test_vtt_read_by_webvtt_py(saved):
    cues = webvtt.read(saved("vtt"))
    assert [cue.start for cue in cues[:2]] == ["00:00:00.000", "00:00:01.250"]
    assert (len(cues), cues[3].end, cues[3].voice) == (4, "01:01:40.007", "ann")
    assert not webvtt.read(saved("vtt", [])).captions


def test_vtt_read_by_ffmpeg(saved, program):
    subtitles = run(program("ffmpeg"), "-v", "error", "-i", saved("vtt"), "-f", "ass", "-")
    assert "0:00:03.00,0:00:04.00,Default,,0,0,0,,ann\n" in subtitles
    assert f"{ODD}\n" in subtitles


def test_textgrid_read_by_praatio(saved):
    grid = textgrid.openTextgrid(saved("textgrid"), False, reportingMode="error")
    assert grid.maxTimestamp == DURATION
    assert sorted(tuple(entry) for tier in grid.tiers for entry in tier.entries) == TURNS


@pytest.mark.parametrize(("turns", "duration"), [(TURNS, DURATION), ([], 5.0), ([], 0.0)])
def test_textgrid_read_by_praat(saved, program, tmp_path, turns, duration):
    (tmp_path / "list.praat").write_text(
        f'Read from file: "{saved("textgrid", turns, duration)}"\nList: "no", 3, "no", "no"\n'
    )
    listing = run(program("praat"), "--no-pref-files", "--run", tmp_path / "list.praat")
    rows = [line.split("\t") for line in listing.splitlines()[1:] if line]
    assert [(float(start), float(end), text) for start, text, end in rows] == turns


def test_the_clock_carries_when_it_rounds():
    assert clock(3599.9996) == "01:00:00.000"


def test_a_line_break_in_a_name_starts_no_label_or_cue(saved):
    turns = [Turn(0, 1, "ann\n\n5\t6\tbob")]
    assert FORMATS["audacity"].render("call", turns, 9) == "0.000000\t1.000000\tann 5 6 bob\n"
    assert [cue.voice for cue in webvtt.read(saved("vtt", turns))] == ["ann 5 6 bob"]
