"""SRT and WebVTT files: their cues' words, and the same file with a speaker on each cue."""

import html
import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise, takewhile
from pathlib import Path
from typing import NamedTuple

from binshift.errors import BinshiftError
from binshift.formats.attribution import main_speakers
from binshift.formats.transcript_words import Times, Word, line_words, spaced
from binshift.turns import Turn

_TIME = r"(?:(\d{1,6}):)?(\d\d?):(\d\d?)(?:[.,](\d+))?"
_TIMING = re.compile(rf"\s*{_TIME}\s*-->\s*{_TIME}(?:\s|$)")
_MEANT_AS_TIMING = re.compile(r"\s*-?\d+:\d+[:.,]\d[-–—\d:.,\s]*[>→]")
_VOICE = re.compile(r"<v[ .\t][^<>]*>|</v>")
_MARKUP = {
    ".srt": re.compile(r"</?(?:[ibus]|font)(?:\s[^<>]*)?>|\{\\[^{}]*\}", re.IGNORECASE),
    ".vtt": re.compile(r"</?\w[^<>]*>"),
}
# speaker2: is ours, [SPEAKER_07]: is WhisperX's and (speaker 0) is whisper.cpp's.
_NUMBERED = r"(?i:[\[(]speaker[ _]?(?:\d+|\?)[\])]:?|speaker[ _]?\d+:)"
_NAMED = re.compile(r"\s*((?:[^\s:]+ ){0,5}[^\s:]+):\s")
_WORD_JOINER = "\u2060"


class Cue(NamedTuple):
    times: Times
    rows: slice  # of the file; its text


@dataclass(frozen=True)
class Subtitles:
    suffix: str
    rows: list[str]
    cues: list[Cue]

    def words(self, speakers: Sequence[str] = ()) -> list[Word]:
        rows, words, last = self._without_labels(speakers), [], ""
        for cue in self.cues:
            text = ""
            for row in rows[cue.rows]:
                row = _MARKUP[self.suffix].sub("", row).replace(_WORD_JOINER, "")
                last = spaced(html.unescape(row) if self.suffix == ".vtt" else row, last)
                text += last
            words += line_words(cue.times, text.rstrip()) if text.strip() else []
        return words

    def labelled(self, turns: Sequence[Turn]) -> str:
        rows = self._without_labels([turn.speaker for turn in turns])
        speakers = main_speakers([cue.times for cue in self.cues], turns)
        for cue, speaker in zip(self.cues, speakers, strict=True):
            rows[cue.rows.start] = label(speaker, self.suffix) + rows[cue.rows.start]
        return "\n".join(rows)

    def _without_labels(self, speakers: Sequence[str]) -> list[str]:
        """`Word:` is a label if it is a speaker, or if most cues start with such a name."""
        firsts = (_NAMED.match(self.rows[cue.rows.start]) for cue in self.cues)
        names = [match[1] for match in firsts if match and not _VOICE.match(match[1])]
        kinds = {re.sub(r"\d+", "", name) for name in names}
        counts_up = len(kinds) == 1 and len(set(names)) == len(names)  # Step 1:, Step 2:
        if 2 * len(names) <= len(self.cues) or counts_up:
            names = []
        known = {f"{name}:" for name in names} | {label(s, ".srt").strip() for s in set(speakers)}
        earlier = re.compile(rf"^\s*(?:(?:{'|'.join([_NUMBERED, *map(re.escape, known)])})\s+)+")
        rows = self.rows.copy()
        for cue in self.cues:
            rows[cue.rows] = [earlier.sub("", _VOICE.sub("", row)) for row in rows[cue.rows]]
        return rows


def label(speaker: str | None, suffix: str) -> str:
    """What stands before a cue's text."""
    if speaker is None:
        return ""
    name = escape(" ".join(speaker.split()), suffix)
    return f"<v {name}>" if suffix == ".vtt" else f"{name}: "


def escape(text: str, suffix: str) -> str:
    """SRT has no escapes, so there an invisible character keeps text from being read as a tag."""
    if suffix == ".vtt":
        return html.escape(text, quote=False)
    return re.sub(r"<(?=/?[A-Za-z])|\{(?=\\|\w:)|\\(?=\w)", rf"\g<0>{_WORD_JOINER}", text)


def parse_subtitles(path: str | Path, text: str) -> Subtitles:
    rows = text.split("\n")
    timings = {}
    for index, row in enumerate(rows):
        if timing := _TIMING.match(row):
            start, end = _seconds(*timing.groups()[:4]), _seconds(*timing.groups()[4:])
            timings[index] = start, max(start, end)  # Whisper's cues can end before they start
        elif _MEANT_AS_TIMING.match(row):
            example = "00:01:02,500 --> 00:01:04,000"
            raise BinshiftError(f"{path}:{index + 1}: expected times like {example}: {row!r}")
    is_vtt = text.lstrip().startswith("WEBVTT")
    if not timings and not is_vtt and text.strip():
        raise BinshiftError(
            f"{path}: no timed lines; a transcript is SRT, VTT, CTM or Whisper's JSON"
        )

    cues = []
    for index, following in pairwise([*timings, len(rows)]):
        filled = [i for i in range(index + 1, following) if rows[i].strip()]
        if filled and filled[-1] + 1 in timings:  # it may be the following cue's number or name
            is_number = len(filled) > 1 and rows[filled[-1]].strip().isdigit()
            filled = filled[:-1] if is_number or not rows[filled[-1] - 1].strip() else filled
        if is_vtt:
            filled = list(takewhile(lambda i: rows[i - 1] or rows[i][:4] != "NOTE", filled))
        if filled:
            cues.append(Cue(timings[index], slice(filled[0], filled[-1] + 1)))
    return Subtitles(".vtt" if is_vtt else ".srt", rows, cues)


def _seconds(hours: str | None, minutes: str, seconds: str, fraction: str | None) -> float:
    return 3600 * int(hours or 0) + 60 * int(minutes) + float(f"{seconds}.{fraction or 0}")
