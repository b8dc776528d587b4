from dataclasses import dataclass

import pytest

from binshift.errors import BinshiftError
from binshift.formats.config import read_config, write_config


@dataclass(frozen=True)
class Inner:
    size: int = 1
    on: bool = False


@dataclass(frozen=True)
class Outer:
    step_size: float
    counts: tuple[int, ...] = ()
    inner: Inner = Inner(size=5)


WANTED = Outer(0.5, (1, 2), Inner(5, True))


def read(tmp_path, text):
    (tmp_path / "a.conf").write_bytes(text.encode())
    return read_config(Outer, tmp_path / "a.conf")


@pytest.mark.parametrize(
    "text",
    [
        "--step-size=0.5\n--counts=1,2\n--inner.on=true\n",
        "\ufeff# note\r\n\r\n--Step_Size = 0.5 # why\r\n  --counts=1, 2\r\n--inner.on=TRUE",
        "--step-size=9\r--step-size 5e-1\r--counts='1 2'\r--inner.on\r",
    ],
)
def test_files_as_people_save_them(tmp_path, text):
    assert read(tmp_path, text) == WANTED


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("--step-size=0,5", r"a\.conf:1: --step-size must be a number"),
        ("--step-size=nan", "must be a number"),
        ("--step-size=1\n--inner.sise=2", r"a\.conf:2: there is no option --inner\.sise"),
        ("step-size=1", "expected --name=value"),
        ("", "--step-size is missing"),
    ],
)
def test_mistakes_are_named(tmp_path, text, message):
    with pytest.raises(BinshiftError, match=message):
        read(tmp_path, text)


def test_what_is_written_reads_back(tmp_path):
    write_config(tmp_path / "a.conf", WANTED)
    assert read_config(Outer, tmp_path / "a.conf") == WANTED
