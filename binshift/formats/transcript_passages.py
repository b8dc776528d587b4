"""Labelled words as passages of one speaker, and those as text, subtitles or JSON."""

import json
import textwrap
from collections.abc import Iterator, Sequence
from typing import NamedTuple
from unicodedata import east_asian_width

import numpy as np

from binshift.formats.attribution import PAUSE, cut_costs, line_starts
from binshift.formats.export import clock
from binshift.formats.transcript_subtitles import escape, label
from binshift.formats.transcript_words import Word, ends_sentence

_ROW = 42  # columns; a subtitle has two rows
_SILENCE = 1.0  # seconds without a word that end a passage
_SHORTEST_CUE = 0.5  # seconds, if the following cue leaves room
_PARAGRAPH = 800  # characters after which a speaker's next sentence starts a new paragraph


class Passage(NamedTuple):
    """A sentence or cue, or the part of it that one speaker says."""

    start: float
    end: float
    speaker: str | None
    text: str


class Group(NamedTuple):
    """A passage's words."""

    speaker: str | None
    words: Sequence[Word]

    @property
    def passage(self) -> Passage:
        start, end = min(w.start for w in self.words), max(w.end for w in self.words)
        return Passage(max(start, 0.0), max(end, 0.0), self.speaker, _text(self.words))


def group_words(words: Sequence[Word], speakers: Sequence[str | None]) -> list[Group]:
    groups = (Group(speakers[a], words[a:b]) for a, b in _spans(words, speakers))
    return [group for group in groups if _text(group.words)]


def _spans(words: Sequence[Word], speakers: Sequence[str | None]) -> Iterator[tuple[int, int]]:
    """A line without word times is cut only where the speaker changes."""
    costs, opens, first, size = cut_costs(words), line_starts(words), 0, 0
    by_word = not opens.any()
    for index in range(1, len(words)):
        before, word = words[index - 1 : index + 1]
        size += _columns(before)
        free = (word.timed or by_word) and np.isfinite(costs[index])
        ended = ends_sentence(before) or word.start - before.end >= _SILENCE
        if speakers[index] != speakers[first] or opens[index] or (free and ended):
            yield first, index
            first, size = index, 0
        elif free and size + _columns(word) > 2 * _ROW:
            cut = min(range(index, (first + index) // 2, -1), key=costs.__getitem__)
            yield first, cut
            first, size = cut, sum(map(_columns, words[cut:index]))
    if words:
        yield first, len(words)


def format_text(groups: Sequence[Group]) -> str:
    paragraphs: list[tuple[str | None, list[Word]]] = []
    size = 0
    for speaker, words in groups:
        if paragraphs and paragraphs[-1][0] == speaker:
            last = paragraphs[-1][1][-1]
            if size < _PARAGRAPH or not (ends_sentence(last) or words[0].start - last.end > PAUSE):
                paragraphs[-1][1].extend(words)
                size += len(_text(words))
                continue
        paragraphs.append((speaker, list(words)))
        size = len(_text(words))
    return "\n".join(f"{name + ': ' if name else ''}{_text(words)}\n" for name, words in paragraphs)


def format_subtitles(groups: Sequence[Group], suffix: str) -> str:
    passages = sorted((group.passage for group in groups), key=lambda passage: passage.start)
    cues = ["WEBVTT\n"] if suffix == ".vtt" else []
    for number, (start, end, speaker, text) in enumerate(passages, 1):
        room = passages[number].start if number < len(passages) else np.inf
        end = max(end, min(start + _SHORTEST_CUE, room), start + 0.001)
        timing = f"{clock(start)} --> {clock(end)}"
        heading = timing if suffix == ".vtt" else f"{number}\n{timing.replace('.', ',')}"
        width = _ROW if len(text) <= _ROW else len(text) // 2 + 8  # two rows of like length
        rows = textwrap.wrap(text, width, break_long_words=False, break_on_hyphens=False)
        body = escape("\n".join(rows), suffix)
        cues.append(f"{heading}\n{label(speaker, suffix)}{body}\n")
    return "\n".join(cues)


def format_json(groups: Sequence[Group]) -> str:
    """In WhisperX's shape. A word's times are given only if they are the transcriber's."""
    segments = []
    for group in groups:
        segments.append(group.passage._asdict())
        if any(word.timed for word in group.words):
            segments[-1]["words"] = [
                {"word": text.strip()}
                | ({"start": start, "end": end} if timed else {})
                | {"speaker": group.speaker}
                for start, end, text, timed, _ in group.words
                if text.strip()
            ]
    return json.dumps({"segments": segments}, ensure_ascii=False) + "\n"


def _columns(word: Word) -> int:
    return sum(2 if east_asian_width(character) in "WF" else 1 for character in word.text)


def _text(words: Sequence[Word]) -> str:
    return " ".join("".join(word.text for word in words).split())
