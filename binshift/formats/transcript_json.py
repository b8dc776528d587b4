"""Whisper's JSON, as OpenAI, WhisperX, whisper.cpp and Hugging Face's pipeline write it."""

import codecs
import json
import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from statistics import mode
from typing import Any, NamedTuple

from binshift.errors import BinshiftError
from binshift.formats.attribution import main_speakers, word_speakers
from binshift.formats.nist import MAX_SECONDS
from binshift.formats.transcript_words import Times, Word, line_words, spaced
from binshift.turns import Turn

Item = dict[str, Any]

_SEGMENT_KEYS = ("segments", "transcription", "chunks")
_SPECIAL_TOKEN = re.compile(r"\[_\w+\]")  # whisper.cpp's [_BEG_] and [_TT_150]


class _Line(NamedTuple):
    segment: Item
    items: list[Item]  # the segment's words in the file, if it lists them
    words: list[Word]  # then one for each item


@dataclass(frozen=True)
class WhisperJson:
    text: str
    suffix: str = ".json"

    def words(self, speakers: Sequence[str] = ()) -> list[Word]:
        return [word for line in _lines(json.loads(self.text)) for word in line.words]

    def labelled(self, turns: Sequence[Turn]) -> str:
        """Each segment and each word gains a "speaker", as in WhisperX."""
        content = json.loads(self.text)
        lines = list(_lines(content))
        speakers = iter(word_speakers([word for line in lines for word in line.words], turns))
        for segment, items, words in lines:
            own = list(islice(speakers, len(words)))
            segment["speaker"] = mode(own)
            for item, speaker in zip(items, own, strict=False):
                item["speaker"] = speaker
        for key in ("words", "word_segments"):
            _label_copies(_items(content, key), [i for line in lines for i in line.items], turns)
        return json.dumps(content, ensure_ascii=False) + "\n"


def parse_json(path: str | Path, text: str) -> WhisperJson:
    try:
        content = json.loads(text, strict=False)
        list(_lines(content))
    except (ValueError, RecursionError) as error:
        raise BinshiftError(f"{path}: not Whisper's JSON: {error}") from None
    segments = _items(content, "transcription")
    _mend_characters(segments)
    _mend_characters([token for segment in segments for token in _items(segment, "tokens")])
    return WhisperJson(json.dumps(content))


def _mend_characters(items: Sequence[Item]) -> None:
    """whisper.cpp cuts text between bytes. A character goes to the item with its last byte."""
    decoder = codecs.getincrementaldecoder("utf-8")("replace")
    for item in items:
        if isinstance(text := item.get("text"), str) and not re.search(
            "[\ud800-\udc7f\udd00-\udfff]", text
        ):
            item["text"] = decoder.decode(text.encode(errors="surrogateescape"), item is items[-1])


def _lines(content: Any) -> Iterator[_Line]:
    content = {"segments": content} if isinstance(content, list) else content
    lists = [key for key in (*_SEGMENT_KEYS, "words", "word_segments") if _is_list(content, key)]
    if not lists:
        raise ValueError('expected an object with a list of "segments" or "words"')
    segments = content[lists[0]] if lists[0] in _SEGMENT_KEYS else []
    loose = _items(content, "words") or _items(content, "word_segments")
    if loose and not segments:
        if not (known := [times for word in loose if (times := _times(word))]):
            raise ValueError("its words need a start and an end, as numbers")
        segments = [{"start": min(known)[0], "end": max(known)[1], "text": content.get("text")}]
    spans = []
    for number, segment in enumerate(segments, 1):
        if (times := _times(segment)) is None:
            raise ValueError(f"segment {number} needs a start and an end, as numbers")
        spans.append(times)
    listed = [_items(segment, "words") or _items(segment, "tokens") for segment in segments]
    text = ""
    for segment, times, items in zip(
        segments, spans, listed if any(listed) else _share_out(loose, spans), strict=True
    ):
        heard = [(_SPECIAL_TOKEN.sub("", _text(item)), _times(item)) for item in items]
        if lists[0] == "transcription":  # there a segment can start inside a word
            text = _text(segment)
        else:
            text = spaced(_text(segment) or _joined([word for word, _ in heard]), text)
        yield _Line(segment, items, line_words(times, text, heard))


def _share_out(words: Sequence[Item], spans: Sequence[Times]) -> list[list[Item]]:
    """Words that stand apart from the segments, by the segment in which they lie."""
    shares: list[list[Item]] = [[] for _ in spans]
    starts, index = [start for start, _ in spans[1:]], 0
    for word in words:
        index = bisect_right(starts, sum(times) / 2) if (times := _times(word)) else index
        shares[index].append(word)
    return shares


def _label_copies(copies: Sequence[Item], words: Sequence[Item], turns: Sequence[Turn]) -> None:
    """WhisperX lists each word a second time."""
    if len(copies) == len(words):
        for copy, word in zip(copies, words, strict=True):
            copy["speaker"] = word["speaker"]
        return
    spans = [(0.0, 0.0)]
    for copy in copies:
        spans.append(_times(copy) or (spans[-1][1], spans[-1][1]))
    for copy, speaker in zip(copies, main_speakers(spans[1:], turns), strict=True):
        copy["speaker"] = speaker


def _joined(words: Sequence[str]) -> str:
    if any(word[:1].isspace() for word in words):
        return "".join(words)
    return "".join(map(spaced, words, ["", *words], strict=False))


def _is_list(holder: Any, key: str) -> bool:
    return isinstance(holder, dict) and isinstance(holder.get(key), list)


def _items(holder: Any, key: str) -> list[Item]:
    return [i for i in holder[key] if isinstance(i, dict)] if _is_list(holder, key) else []


def _text(item: Item) -> str:
    text = item.get("word", item.get("text"))
    return "" if text is None else str(text)


def _times(item: Any) -> Times | None:
    match item:
        case {"start": start, "end": end}:
            per_second = 1
        case {"timestamp": [start, end]}:  # Hugging Face, whose last chunk may have no end
            per_second, end = 1, start if end is None else end
        case {"offsets": {"from": start, "to": end}}:  # whisper.cpp
            per_second = 1000
        case _:
            return None
    if all(isinstance(time, int | float) and abs(time) <= MAX_SECONDS for time in (start, end)):
        return start / per_second, max(start, end) / per_second
    return None
