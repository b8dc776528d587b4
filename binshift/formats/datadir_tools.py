"""Fixing, subsetting, combining and splitting data directories, with every file in them."""

import heapq
import shutil
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from pathlib import Path

from binshift.errors import BinshiftError
from binshift.formats.atomic import write_text
from binshift.formats.datadir import PARSERS, read_datadir, write_spk2utt
from binshift.formats.datadir_files import (
    COMPUTED_FILES,
    TIMED_FILES,
    Keyed,
    files_in,
    keyed_by,
    new_backup,
)
from binshift.formats.rttm import read_rttm
from binshift.formats.table import read_rows, read_table, write_table
from binshift.formats.text import read_lines
from binshift.formats.uem import read_uem

# File name -> key -> the rest of its line; for rttm and uem, a recording's whole lines.
# spk2utt is left out, and written from utt2spk.
Tables = dict[str, dict[str, str]]


def read_tables(folder: Path) -> Tables:
    datadir = read_datadir(folder)  # refuses lists that disagree
    tables = {
        name: read_timed_lines(folder / name) if name in TIMED_FILES else read_table(folder / name)
        for name in files_in(folder)
        if name != "spk2utt"
    }
    return {**tables, "utt2spk": datadir.utt2spk}


def read_timed_lines(path: Path) -> dict[str, str]:
    recordings = read_rttm(path) if path.name == "rttm" else read_uem(path)
    lines = defaultdict(list)
    for _, line in read_lines(path):
        recording = "".join(line.split()[TIMED_FILES[path.name] :][:1])
        if recording in recordings:  # not a comment
            lines[recording].append(line + "\n")
    return {recording: "".join(its_lines) for recording, its_lines in lines.items()}


def write_tables(folder: Path, tables: Tables) -> Path | None:
    """Replace a directory's lists. Returns where the old ones are kept, if there were any."""
    if not tables["utt2spk"]:
        raise BinshiftError(f"{folder}: no utterance would be left, so nothing was written")
    old = files_in(folder) if folder.exists() else []
    backup = None
    if old:
        backup = new_backup(folder)
        for name in old:
            shutil.copy(folder / name, backup)
    # As in write_datadir: without wav.scp, a half-written directory can't be read.
    for name in {"wav.scp", *old} - (tables.keys() - {"wav.scp"}):
        (folder / name).unlink(missing_ok=True)
    write_spk2utt(folder, tables["utt2spk"])
    for name in sorted(tables, key=lambda name: name == "wav.scp"):
        if name in TIMED_FILES:
            write_text(folder / name, "".join(lines for _, lines in sorted(tables[name].items())))
        else:
            write_table(folder / name, tables[name])
    return backup


def owners(tables: Tables, kind: Keyed) -> dict[str, str]:
    """Each utterance's speaker, recording, or own name."""
    if kind == "speaker":
        return tables["utt2spk"]
    if kind == "recording" and "segments" in tables:
        return {utterance: text.split()[0] for utterance, text in tables["segments"].items()}
    return {utterance: utterance for utterance in tables["utt2spk"]}


def subset(tables: Tables, kind: Keyed, keys: Collection[str]) -> Tables:
    """These speakers, recordings or utterances, with all that belongs to them."""
    return _deal(tables, kind, dict.fromkeys(keys, 0), parts=1)[0]


def split(tables: Tables, kind: Keyed, parts: int) -> list[Tables]:
    """Parts with about as many utterances each, none of which shares a key of this kind."""
    sizes = Counter(owners(tables, kind).values())
    if not 1 <= parts <= len(sizes):
        raise BinshiftError(f"can't split {len(sizes)} {kind}s into {parts} parts")
    part_of, loads = {}, [(0, part) for part in range(parts)]
    for key, size in sizes.most_common():  # each to the lightest part so far
        load, part_of[key] = loads[0]
        heapq.heapreplace(loads, (load + size, part_of[key]))
    return _deal(tables, kind, part_of, parts)


def _deal(tables: Tables, kind: Keyed, part_of: Mapping[str, int], parts: int) -> list[Tables]:
    """Give each part its utterances' lines, and those of their speakers and recordings."""
    places = {u: part_of[key] for u, key in owners(tables, kind).items() if key in part_of}
    dealt: list[Tables] = [{name: {} for name in tables} for _ in range(parts)]
    for name, table in tables.items():
        owner = owners(tables, keyed_by(name) or "utterance")
        for utterance, part in places.items():
            if (key := owner[utterance]) in table:
                dealt[part][name][key] = table[key]
    return dealt


def combine(sources: Mapping[Path, Tables]) -> tuple[Tables, list[str]]:
    """The union, and the names of the files left out because only some sources have them."""
    names = sorted({name for tables in sources.values() for name in tables})
    combined: Tables = {name: {} for name in names}
    left_out = set()
    for folder, tables in sources.items():
        whole = {recording: f"{recording} 0 -1" for recording in tables["wav.scp"]}
        tables = {"segments": whole, "utt2effects": {}, **tables}  # what their absence means
        left_out.update(combined.keys() - tables.keys())
        for name in combined.keys() & tables.keys():
            for key, value in tables[name].items():
                if combined[name].setdefault(key, value) != value:
                    cause = f"{key} stands for something else in an earlier directory"
                    raise BinshiftError(f"{folder / name}: {cause}; rename one")
    return {name: combined[name] for name in names if name not in left_out}, sorted(left_out)


def repair(folder: Path) -> tuple[Tables, list[str]]:
    """The part of a directory on which its lists agree, and a note of each thing dropped."""
    notes: list[str] = []
    tables = {name: _read_usable(folder / name, notes) for name in files_in(folder)}
    if "wav.scp" not in tables:
        raise BinshiftError(f"{folder}: not a data directory: it has no wav.scp")
    spk2utt = tables.pop("spk2utt", None)
    if "utt2spk" not in tables:
        spk2utt = spk2utt or {key: key for key in tables.get("segments", tables["wav.scp"])}
        tables["utt2spk"] = {u: speaker for speaker, line in spk2utt.items() for u in line.split()}
    recordings = owners(tables, "recording")
    usable = {u for u in tables["utt2spk"] if recordings.get(u) in tables["wav.scp"]}
    repaired = subset(tables, "utterance", usable)
    for name, table in tables.items():
        if name in COMPUTED_FILES and len(repaired[name]) < len(usable):
            del repaired[name]
            notes.append(f"{folder / name}: dropped, as it lacks utterances; stage 2 makes it anew")
        elif dropped := table.keys() - repaired[name].keys():
            keys = f"{len(dropped)} of {len(table)} keys, such as {min(dropped)}"
            notes.append(f"{folder / name}: dropped {keys}, which other lists lack")
    return repaired, notes


def _read_usable(path: Path, notes: list[str]) -> dict[str, str]:
    if path.name in TIMED_FILES:
        return read_timed_lines(path)
    table: dict[str, str] = {}
    for line, key, value in read_rows(path):
        try:
            PARSERS.get(path.name, str)(value)
        except ValueError as error:
            notes.append(f"{path}:{line}: dropped: {error}")
            continue
        if table.setdefault(key, value) != value:
            raise BinshiftError(f"{path}:{line}: {key} has two different lines; delete one")
    return table
