"""Transcripts to label with speakers: SRT, WebVTT and Whisper's JSON. The rest is kept as it is."""

import html
import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any

from binshift.errors import BinshiftError
from binshift.formats.attribution import main_speakers
from binshift.formats.nist import MAX_SECONDS
from binshift.formats.text import read_text
from binshift.turns import Turn

_TIME = r"(?:(\d{1,6}):)?(\d\d?):(\d\d?)(?:[.,](\d+))?"
_TIMING = re.compile(rf"\s*{_TIME}\s*-->\s*{_TIME}(?:\s|$)")
_MEANT_AS_TIMING = re.compile(r"\s*-?\d+:\d+[:.,]\d[-–—\d:.,\s]*[>→]")


@dataclass(frozen=True)
class Subtitles:
    suffix: str
    lines: list[str]
    cues: dict[int, tuple[float, float]]  # the index of a cue's first line of text, and its times

    def labelled(self, turns: Sequence[Turn]) -> str:
        lines = self.lines.copy()
        speakers = main_speakers(list(self.cues.values()), turns)
        for index, speaker in zip(self.cues, speakers, strict=True):
            if speaker is not None:
                voice = f"<v {html.escape(speaker, quote=False)}>"
                lines[index] = (voice if self.suffix == ".vtt" else f"{speaker}: ") + lines[index]
        return "\n".join(lines)


@dataclass(frozen=True)
class WhisperJson:
    text: str
    suffix: str = ".json"

    def labelled(self, turns: Sequence[Turn]) -> str:
        """Each segment and each timed word gains a "speaker", as in WhisperX."""
        content = json.loads(self.text)
        items = _timed_items(content)
        speakers = main_speakers([times for _, times in items], turns)
        for (item, _), speaker in zip(items, speakers, strict=True):
            item["speaker"] = speaker
        text = json.dumps(content, ensure_ascii=False) + "\n"
        return text.encode(errors="backslashreplace").decode()  # half an emoji stays escaped


Transcript = Subtitles | WhisperJson


def read_transcript(path: str | Path) -> Transcript:
    """The kind is told from the content, whatever the file's name."""
    text = read_text(path)
    if not text.lstrip().startswith(("{", "[")):
        return _parse_subtitles(path, text)
    try:
        _timed_items(json.loads(text))
    except (ValueError, RecursionError) as error:
        raise BinshiftError(f"{path}: not Whisper's JSON: {error}") from None
    return WhisperJson(text)


def _parse_subtitles(path: str | Path, text: str) -> Subtitles:
    lines = text.split("\n")
    timings = {}
    for index, line in enumerate(lines):
        if timing := _TIMING.match(line):
            timings[index] = _seconds(*timing.groups()[:4]), _seconds(*timing.groups()[4:])
            if timings[index][1] < timings[index][0]:
                raise BinshiftError(f"{path}:{index + 1}: the cue ends before it starts: {line!r}")
        elif _MEANT_AS_TIMING.match(line):
            example = "00:01:02,500 --> 00:01:04,000"
            raise BinshiftError(f"{path}:{index + 1}: expected times like {example}: {line!r}")
    is_vtt = text.lstrip().startswith("WEBVTT")
    if not timings and not is_vtt and text.strip():
        raise BinshiftError(f"{path}: no timed lines; a transcript is SRT, VTT or Whisper's JSON")

    cues = {}
    for index, following in pairwise([*timings, len(lines)]):
        first = next((i for i in range(index + 1, following) if lines[i].strip()), None)
        # After an empty cue, the line just before the following timing is that cue's number.
        if first is not None and (first == index + 1 or first + 1 not in timings):
            cues[first] = timings[index]
    return Subtitles(".vtt" if is_vtt else ".srt", lines, cues)


def _seconds(hours: str | None, minutes: str, seconds: str, fraction: str | None) -> float:
    return 3600 * int(hours or 0) + 60 * int(minutes) + float(f"{seconds}.{fraction or 0}")


def _timed_items(content: Any) -> list[tuple[dict[str, Any], tuple[float, float]]]:
    """The segments and words that a Whisper result holds, each with its times."""
    match content:
        case {"segments": [*segments]} | {"transcription": [*segments]} | {"chunks": [*segments]}:
            items = []
        case _:
            raise ValueError('expected an object with a list of "segments"')
    for number, segment in enumerate(segments, 1):
        if (times := _times(segment)) is None:
            raise ValueError(f"segment {number} needs a start and then an end, as numbers")
        items.append((segment, times))
    for holder in [content, *segments]:
        if isinstance(words := holder.get("words"), list):
            items += [(word, times) for word in words if (times := _times(word))]
    return items


def _times(item: Any) -> tuple[float, float] | None:
    match item:
        case {"start": start, "end": end}:
            per_second = 1
        case {"timestamp": [start, end]}:  # Hugging Face, whose last chunk may have no end
            per_second, end = 1, start if end is None else end
        case {"offsets": {"from": start, "to": end}}:  # whisper.cpp
            per_second = 1000
        case _:
            return None
    are_numbers = isinstance(start, int | float) and isinstance(end, int | float)
    if are_numbers and -MAX_SECONDS <= start <= end <= MAX_SECONDS:
        return start / per_second, end / per_second
    return None
