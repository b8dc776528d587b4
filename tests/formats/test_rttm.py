import random
from contextlib import suppress

import pytest
from damage import damage

from binshift.errors import BinshiftError
from binshift.formats.rttm import format_rttm, read_rttm, write_rttm
from binshift.formats.uem import read_uem
from binshift.scoring.evaluation import evaluate_all
from binshift.turns import Turn

RTTM = """\
SPEAKER 01.a-b 1 0.100 0.200 <NA> <NA> Zoë <NA> <NA>
SPEAKER 01.a-b 1 0.300 2.000 <NA> <NA> NA <NA> <NA>
SPEAKER call#2 1 5.000 1.500 <NA> <NA> 007 <NA> <NA>
"""
TURNS = {"01.a-b": [Turn(0.1, 0.3, "Zoë"), Turn(0.3, 2.3, "NA")], "call#2": [Turn(5, 6.5, "007")]}
UEM = "01.a-b 1 0 2.5\n01.a-b 1 4 9\ncall#2 1 0 7\n"
REGIONS = {"01.a-b": [(0, 2.5), (4, 9)], "call#2": [(0, 7)]}

SAVED_AS = {
    "clean": lambda text: text,
    "tabs": lambda text: text.replace(" ", "\t"),
    "aligned": lambda text: "  " + text.replace(" ", "   ").replace("\n", " \n  "),
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "joined files with marks": lambda text: "\ufeff" + text.replace("\n", "\n\ufeff"),
    "blank lines": lambda text: "\n" + text.replace("\n", "\n \t\n"),
    "comments": lambda text: ";; a title\n# more\n" + text.replace("\n", " ;; checked\n"),
    "reversed, unended": lambda text: "\n".join(text.splitlines()[::-1]),
    "nine fields": lambda text: text.replace(" <NA>\n", "\n"),
    "eight fields": lambda text: text.replace(" <NA> <NA>\n", "\n"),
    "lower case": lambda text: text.replace("SPEAKER", "speaker").replace("<NA>", "<na>"),
    "other channel": lambda text: text.replace(" 1 ", " 0 ", 1),
}


@pytest.fixture
def saved(tmp_path):
    def save(text):
        (tmp_path / "list").write_bytes(text.encode())
        return tmp_path / "list"

    return save


@pytest.mark.parametrize("change", SAVED_AS.values(), ids=SAVED_AS)
def test_files_as_people_save_them(saved, change):
    assert read_rttm(saved(change(RTTM))) == TURNS
    assert read_uem(saved(change(UEM))) == REGIONS


def test_other_line_types_are_passed_over(saved):
    others = "SPKR-INFO x 1 <NA> <NA> <NA> unknown a <NA>\nLEXEME x 1 0 1 hi lex a <NA> <NA>\n"
    assert read_rttm(saved(others + RTTM)) == TURNS


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("SPEAKER r 1 0 1 <NA> <NA>", "found 7"),
        ("SPEAKER r 1 0 1 <NA> <NA> Ann Lee <NA> <NA>", "can't hold spaces"),
        ("SPEAKER r 1 0 1 <NA> <NA> Ann Lee <NA>", "can't hold spaces"),
        ("SPEAKER r 1 0 1 <NA> <NA> Ann Lee", "can't hold spaces"),
        ("SPEAKER take 2 1 0 1 <NA> <NA> a <NA>", "can't hold spaces"),
        ("SPEAKER r 1 0,5 1 <NA> <NA> a <NA> <NA>", "start must be in seconds"),
        ("SPEAKER r 1 0 -1 <NA> <NA> a <NA> <NA>", "duration must be from 0"),
        ("SPEAKER r 1 nan 1 <NA> <NA> a <NA> <NA>", "start must be from 0"),
        ("SPEAKER r 1 0 1e99 <NA> <NA> a <NA> <NA>", "duration must be from 0"),
        ("SPEAKER,r,1,0,1,<NA>,<NA>,a,<NA>,<NA>", "not an RTTM line"),
        ("SPEEKER r 1 0 1 <NA> <NA> a <NA> <NA>", "not an RTTM line"),
    ],
)
def test_a_bad_line_is_quoted_with_its_place(saved, line, cause):
    with pytest.raises(BinshiftError, match=f"list:5: .*{cause}") as error:
        read_rttm(saved(f"{RTTM}\n{line}\n"))
    assert line in str(error.value)


@pytest.mark.parametrize("line", ["r 1 0", "r 1 5 4", "r 1 0 end", "my call 1 0 5"])
def test_a_bad_region_is_quoted_with_its_place(saved, line):
    with pytest.raises(BinshiftError, match=f"list:4: .*{line}"):
        read_uem(saved(UEM + line))


def test_writing(tmp_path):
    write_rttm(tmp_path / "rttm", TURNS)
    assert (tmp_path / "rttm").read_text("utf-8") == RTTM
    with pytest.raises(BinshiftError, match="hold spaces"):
        format_rttm("my call", TURNS["call#2"])


def test_a_space_in_a_speaker_becomes_an_underscore():
    assert format_rttm("r", [Turn(0, 1, "Zoë  de\tWit")]).split()[7] == "Zoë_de_Wit"


def test_turns_that_touch_still_do_once_rounded(tmp_path):
    write_rttm(tmp_path / "rttm", {"r": [Turn(0.0006, 1.0012, "a"), Turn(1.0012, 2, "b")]})
    first, second = read_rttm(tmp_path / "rttm")["r"]
    assert first.end == second.start


def test_damaged_files_are_scored_or_refused(saved):
    rng, scored = random.Random(0), 0
    for _ in range(400):
        with suppress(BinshiftError):
            turns, regions = read_rttm(saved(damage(RTTM, rng))), read_uem(saved(damage(UEM, rng)))
            for score in evaluate_all(turns, TURNS, 0.25, True, regions).values():
                assert min(score.as_dict().values()) >= 0
            scored += 1
    assert scored > 10
