"""RTTM, NIST's format for speaker turns:

SPEAKER recording channel start duration <NA> <NA> speaker <NA> <NA>
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from binshift.errors import BinshiftError
from binshift.formats.atomic import write_text
from binshift.formats.nist import collection_files, parse_seconds, read_collection, read_records
from binshift.turns import Turn, Turns

_OTHER_TYPES = {
    *("SPKR-INFO", "SEGMENT", "NOSCORE", "NO_RT_METADATA", "LEXEME", "NON-LEX", "NON-SPEECH"),
    *("FILLER", "EDIT", "IP", "SU", "CB", "A/P"),
}


def read_rttm(path: str | Path) -> dict[str, Turns]:
    """Each recording's turns, in order of time. Channels are not told apart."""
    recordings: dict[str, list[Turn]] = defaultdict(list)
    for recording, turn in read_records(path, _parse):
        recordings[recording].append(turn)
    return {name: Turns(sorted(recordings[name]), name) for name in sorted(recordings)}


def read_turns_of(path: Path, recordings: Sequence[str]) -> dict[str, Turns]:
    """The turns of each of `recordings`, from a file, a folder or a list of files.

    A single recording's file may call it anything. An empty NAME.rttm means that nobody speaks.
    """
    found = read_collection(path, "rttm", read_rttm)
    files = collection_files(path, "rttm")
    if files == [path] and len(recordings) == 1 and len(found) <= 1:
        return {recordings[0]: next(iter(found.values()), Turns())}
    found = {file.stem: Turns() for file in files if not file.stat().st_size} | found
    if missing := [name for name in recordings if name not in found]:
        raise BinshiftError(f"{path}: has no recording called {missing[0]}")
    return {name: found[name] for name in recordings}


def _parse(fields: list[str]) -> tuple[str, Turn] | None:
    kind = fields[0].upper()
    if kind in _OTHER_TYPES:
        return None
    if kind != "SPEAKER":
        raise ValueError(
            "not an RTTM line, which starts with SPEAKER and has spaces between fields"
        )
    if len(fields) < 8:
        raise ValueError(f"expected 8 to 10 fields, found {len(fields)}")
    # A space in a name moves a word into the confidence, or the duration into the unused field.
    if len(fields) > 10 or fields[5][0].isdigit() or any(map(_is_word, fields[8:9])):
        raise ValueError("the fields are out of place; names can't hold spaces")
    start = parse_seconds(fields[3], "start")
    end = start + parse_seconds(fields[4], "duration")
    return fields[1], Turn(start, round(end * 1e9) / 1e9, fields[7])  # 0.1 + 0.2 ends at 0.3


def _is_word(field: str) -> bool:
    return field[0].isalpha() and field.upper() not in ("NA", "NAN", "NONE")


def rttm_name(speaker: str) -> str:
    """White space would split the field."""
    return "_".join(speaker.split())


def format_rttm(recording: str, turns: Iterable[Turn]) -> str:
    lines = []
    for start, end, spoken_name in turns:
        speaker = rttm_name(spoken_name)
        for name in (recording, speaker):
            if name.split() != [name]:
                raise BinshiftError(f"{name!r}: a name in RTTM can't be empty or hold spaces")
        start, end = round(start, 3), round(end, 3)  # so that turns which touch still do
        times = f"{start:.3f} {end - start:.3f}"
        lines.append(f"SPEAKER {recording} 1 {times} <NA> <NA> {speaker} <NA> <NA>\n")
    return "".join(lines)


def write_rttm(path: str | Path, recordings: Mapping[str, Iterable[Turn]]) -> None:
    write_text(path, "".join(format_rttm(name, recordings[name]) for name in sorted(recordings)))
