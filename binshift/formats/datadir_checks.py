"""Validating data directories. Nothing here changes a file."""

import codecs
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations, islice, pairwise
from pathlib import Path
from typing import Literal, NamedTuple

from binshift.errors import BinshiftError
from binshift.formats.datadir import PARSERS, read_datadir, utterances_by_speaker
from binshift.formats.datadir_files import COMPUTED_FILES, TIMED_FILES, files_in, keyed_by
from binshift.formats.rttm import read_rttm
from binshift.formats.table import Row, read_rows
from binshift.formats.text import read_lines
from binshift.formats.uem import read_uem

FIX = "run utils/fix_data_dir.py"
SHOWN = 5  # problems of one kind in one file

Rows = dict[str, Row]


class Problem(NamedTuple):
    """An error stops the recipe. Untidy lists would do for the recipe, but not for Kaldi."""

    level: Literal["error", "untidy", "warning"]
    message: str

    def __str__(self) -> str:
        return f"{self.level}: {self.message}"


def check_datadir(folder: Path) -> list[Problem]:
    if not (folder / "wav.scp").exists():
        return [Problem("error", f"{folder}: has no wav.scp; list a recording and its file a line")]
    try:
        names = [name for name in files_in(folder) if name not in TIMED_FILES]
        rows = {name: list(read_rows(folder / name)) for name in names}
        problems = [p for name in names for p in _check_form(folder / name, rows[name])]
        if any(problem.level == "error" for problem in problems):
            return problems  # lines that can't be read can't be compared
        tables = {name: {row.key: row for row in rows[name]} for name in names}
        return [
            *problems,
            *islice(_check_audio(folder, tables["wav.scp"]), SHOWN),
            *_check_keys(folder, tables),
            *_check_speakers(folder, tables),
            *_check_references(folder, tables),
        ]
    except BinshiftError as error:
        return [Problem("error", str(error))]


def check_shared_speakers(folders: Sequence[Path]) -> Iterator[Problem]:
    """For valid directories. Conversations aren't compared: their labels are often local."""
    speakers = {folder: _speakers(folder) for folder in folders}
    for first, second in combinations(folders, 2):
        shared = speakers[first] & speakers[second]
        if shared and not ((first / "rttm").exists() and (second / "rttm").exists()):
            yield Problem(
                "warning",
                f"{first} and {second} share {len(shared)} speakers, such as {min(shared)}, which"
                " flatters results; remove them from one with utils/subset_data_dir.py --exclude",
            )


def _speakers(folder: Path) -> set[str]:
    if (folder / "rttm").exists():
        return {turn.speaker for turns in read_rttm(folder / "rttm").values() for turn in turns}
    return {speaker for utt, speaker in read_datadir(folder).utt2spk.items() if speaker != utt}


def _check_form(path: Path, rows: list[Row]) -> Iterator[Problem]:
    if not rows and path.name in ("wav.scp", "utt2spk", "segments"):
        yield Problem("error", f"{path}: is empty; fill it or delete it")
    yield from islice(_check_lines(path, rows), SHOWN)
    for before, row in pairwise(rows):
        if row.key < before.key:
            yield Problem("untidy", f"{path}:{row.line}: {row.key} is out of order; {FIX}")
            break
    raw = path.read_bytes()
    if odd := re.search(codecs.BOM_UTF8 + rb"|\r|^[ \t]*\n|[^\n]\Z", raw, re.MULTILINE):
        line = raw.count(b"\n", 0, odd.start()) + 1
        cause = "a byte-order mark, a blank line, or a line that doesn't end in a bare line feed"
        yield Problem("untidy", f"{path}:{line}: {cause}; {FIX}")


def _check_lines(path: Path, rows: list[Row]) -> Iterator[Problem]:
    first_lines: dict[str, int] = {}
    for line, key, value in rows:
        if (first := first_lines.setdefault(key, line)) != line:
            yield Problem("error", f"{path}:{line}: {key} is already on line {first}; delete one")
        try:
            PARSERS.get(path.name, str)(value)
        except ValueError as error:
            yield Problem("error", f"{path}:{line}: {error}; found {f'{key} {value}'.strip()!r}")


def _check_audio(folder: Path, wav: Rows) -> Iterator[Problem]:
    for line, _, entry in wav.values():
        if not entry.endswith("|") and not os.path.isfile(entry):  # noqa: PTH113 (it never raises)
            remedy = "give its full path, without quotes or ~, or end a command with |"
            yield Problem("error", f"{folder / 'wav.scp'}:{line}: no file {entry!r}; {remedy}")


def _check_keys(folder: Path, tables: Mapping[str, Rows]) -> Iterator[Problem]:
    def absent(name: str, rows: Sequence[Row], other: str) -> Iterator[str]:
        strays = (row for row in rows if row.key not in tables[other])
        for line, key, _ in islice(strays, SHOWN):
            yield f"{folder / name}:{line}: {key} is not in {other}; add it there, or {FIX}"

    def compare(name: str, other: str) -> Iterator[str]:
        return absent(name, list(tables[name].values()), other)

    utterances = "segments" if "segments" in tables else "wav.scp"
    errors: list[str] = []
    if "segments" in tables:
        used = [Row(row.line, row.value.split()[0], "") for row in tables["segments"].values()]
        errors += absent("segments", used, "wav.scp")
    if "utt2spk" in tables:
        errors += [*compare("utt2spk", utterances), *compare(utterances, "utt2spk")]
    yield from (Problem("error", message) for message in errors)

    lists = {"recording": "wav.scp", "utterance": utterances, "speaker": "spk2utt"}
    for name in sorted(tables.keys() - {"wav.scp", "segments", "utt2spk", "spk2utt"}):
        if (full := lists[keyed_by(name) or "utterance"]) not in tables:
            continue
        yield from (Problem("untidy", message) for message in compare(name, full))
        if name in COMPUTED_FILES:
            yield from (Problem("untidy", message) for message in compare(full, name))
        elif name != "utt2effects" and (lacking := tables[full].keys() - tables[name].keys()):
            yield Problem("warning", f"{folder / name}: has no line for {min(lacking)}; add one")


def _check_speakers(folder: Path, tables: Mapping[str, Rows]) -> Iterator[Problem]:
    if "utt2spk" not in tables:
        level: Literal["error", "untidy"] = "error" if "spk2utt" in tables else "untidy"
        yield Problem(level, f"{folder}: has no utt2spk; write it, or {FIX}")
        return
    rows = sorted(tables["utt2spk"].values(), key=lambda row: row.key)
    expected = utterances_by_speaker({row.key: row.value for row in rows})
    listed = tables.get("spk2utt", {})
    wrong = [row for row in listed.values() if row.value.split() != expected.get(row.key)]
    if "spk2utt" not in tables:
        yield Problem("untidy", f"{folder}: has no spk2utt; {FIX}")
    elif wrong or len(listed) != len(expected):
        place = f"{folder / 'spk2utt'}:{wrong[0].line}" if wrong else folder / "spk2utt"
        yield Problem("untidy", f"{place}: doesn't match utt2spk, which is the one used; {FIX}")
    for before, row in pairwise(rows):
        if row.value < before.value:
            yield Problem(
                "warning",
                f"{folder / 'utt2spk'}:{row.line}: speakers sort unlike their utterances, which"
                " Kaldi's scripts refuse; start each utterance's name with its speaker's",
            )
            break


def _check_references(folder: Path, tables: Mapping[str, Rows]) -> Iterator[Problem]:
    wav = tables["wav.scp"]
    for name, field in TIMED_FILES.items():
        if not (path := folder / name).exists():
            continue
        recordings = read_rttm(path) if name == "rttm" else read_uem(path)
        for stray in sorted(recordings.keys() - wav.keys())[:SHOWN]:
            line = next((n for n, text in read_lines(path) if stray in text.split()[field:]), 1)
            cause = f"{stray} is not in wav.scp; add it there, or {FIX}"
            yield Problem("error", f"{path}:{line}: {cause}")
        if silent := wav.keys() - recordings.keys():
            yield Problem("warning", f"{path}: has no line for {min(silent)}; is it silent?")
