"""NIST's CTM, a word a line: recording channel start duration word [confidence [type speaker]]."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from binshift.errors import BinshiftError
from binshift.formats.attribution import word_speakers
from binshift.formats.nist import parse_seconds
from binshift.formats.rttm import rttm_name
from binshift.formats.transcript_words import Word, spaced
from binshift.turns import Turn

_START = re.compile(r"(?:\s*(?:;;|#).*\n)*\s*\S+[ \t]+\S+[ \t]+[-\d.,]+[ \t]+[-\d.,]+[ \t]+\S")
_SILENCE = ("<eps>", "<sil>")  # as Kaldi and PocketSphinx list it


class Row(NamedTuple):
    start: float
    end: float
    fields: list[str]


@dataclass(frozen=True)
class Ctm:
    rows: list[Row]  # of one recording
    suffix: str = ".ctm"

    def words(self, speakers: Sequence[str] = ()) -> list[Word]:
        """In order of time, though a CTM lists one channel after the other."""
        words, text = [], ""
        for start, end, fields in sorted(self.rows, key=lambda row: row.start):
            text = "" if fields[4] in _SILENCE else spaced(fields[4], text)
            words.append(Word(start, end, text))
        return words

    def labelled(self, turns: Sequence[Turn]) -> str:
        """The speaker is the eighth field, as in NIST's Rich Transcription evaluations."""
        order = sorted(range(len(self.rows)), key=lambda index: self.rows[index].start)
        lines = []
        for index, speaker in sorted(zip(order, word_speakers(self.words(), turns), strict=True)):
            fields = self.rows[index].fields[:7]
            name = rttm_name(speaker or "unknown")
            lines.append(" ".join([*fields, *["NA", "lex"][len(fields) - 5 :], name]) + "\n")
        return "".join(lines)


def is_ctm(path: str | Path, text: str) -> bool:
    return Path(path).suffix.lower() == ".ctm" or bool(_START.match(text[:10_000]))


def parse_ctm(path: str | Path, text: str) -> dict[str, Ctm]:
    """By recording."""
    recordings: dict[str, list[Row]] = {}
    for number, line in enumerate(text.split("\n"), 1):
        fields = line.lstrip("\ufeff").partition(";;")[0].split()
        if not fields or fields[0].startswith("#"):
            continue
        try:
            if len(fields) < 5:
                raise ValueError("expected a recording, channel, start, duration and word")
            start, length = parse_seconds(fields[2], "start"), parse_seconds(fields[3], "duration")
        except ValueError as error:
            raise BinshiftError(f"{path}:{number}: {error}: {line[:200]!r}") from None
        recordings.setdefault(fields[0], []).append(Row(start, round(start + length, 6), fields))
    return {name: Ctm(rows) for name, rows in recordings.items()}
