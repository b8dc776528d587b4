"""A transcript of any format as one list of timed words, and the breaks between them."""

import re
import unicodedata
from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np

Times = tuple[float, float]

_HAN_KANA = "\u3041-\u30ff\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"
# With Thai, Lao, Tibetan, Burmese, Khmer and full-width punctuation.
_UNSPACED = re.compile(f"[{_HAN_KANA}\u0e00-\u109f\u1780-\u17ff\u3001-\u303f\uff01-\uff60]")
_OPENING = "「『（【《〈“‘¿¡\\(\\["
_WORD_START = re.compile(
    rf"^|(?<=\S)(?=\s+\S)(?!\s+[!?:;»])"  # French puts a space before these marks
    rf"|(?<=[^\s{_OPENING}])(?=[{_OPENING}]*[{_HAN_KANA}])"
)
_CLOSING = r"[\s\"'”’»」』）\)\]]*$"
_SENTENCE_END = re.compile(rf"(?:(?<!\b(?:Mr|Ms|Dr|St))(?<!\bMrs)\.|[!?…。！？؟۔।။។።։]){_CLOSING}")
_CLAUSE_END = re.compile(rf"[,;:—，、；：،]{_CLOSING}")
_RESYNC_WORDS, _RESYNC_LETTERS = 3, 200


class Word(NamedTuple):
    start: float
    end: float
    text: str  # with its punctuation, and the space before it if there is one
    timed: bool = True  # by the transcriber; else the times are interpolated
    opens_line: bool = False  # the first of a cue or segment


def ends_sentence(word: Word) -> bool:
    return bool(_SENTENCE_END.search(word.text[-12:]))


def ends_clause(word: Word) -> bool:
    return bool(_CLAUSE_END.search(word.text[-12:]))


def continues_word(text: str, before: str) -> bool:
    """Whether `text` is the rest of a word, as a recogniser's tokens can be, or its punctuation."""
    if not any(map(str.isalnum, text)):
        return text.strip() not in ("-", "–", "—")  # a dash opens a line of dialogue
    if text[0].isspace():
        return False
    return unicodedata.category(text[0])[0] == "M" or not _UNSPACED.search(before[-1:] + text[:2])


def spaced(text: str, before: str) -> str:
    """`text` as it follows `before`: after a space, unless both are written without spaces."""
    text = text.strip()
    return text if _UNSPACED.match(text) and _UNSPACED.match(before[-1:]) else f" {text}"


def line_words(
    times: Times, text: str, heard: Sequence[tuple[str, Times | None]] = ()
) -> list[Word]:
    """A line's text cut into words: one for each that the transcriber lists, if it lists any."""
    starts = [match.start() for match in _WORD_START.finditer(text)]
    if heard:
        starts = _locate([spelling for spelling, _ in heard], text, starts)
    known = [word_times for _, word_times in heard] or [None] * len(starts)
    ends = [*starts[1:], len(text)]
    # Between known times, time passes in proportion to the characters.
    edges = np.cumsum([(0, b - a + 1) for a, b in zip(starts, ends, strict=True)])
    edges = edges + np.arange(len(edges)) * 1e-6
    anchors = [(edges[2 * i + side], t[side]) for i, t in enumerate(known) if t for side in (0, 1)]
    places, seconds = zip((-1e-6, times[0]), *anchors, (edges[-1] + 1e-6, times[1]), strict=True)
    guessed: list[Times] = np.sort(
        np.interp(edges, places, seconds).round(3).reshape(-1, 2)
    ).tolist()
    words: list[Word] = []
    for first, last, given, guess in zip(starts, ends, known, guessed, strict=True):
        start, end = given or guess
        words.append(Word(start, end, text[first:last], given is not None, not words))
    return words


def _locate(spellings: Sequence[str], text: str, word_starts: Sequence[int]) -> list[int]:
    """Where each word starts in the text, which may have more punctuation, or have been edited."""
    places = [index for index, character in enumerate(text) if character.isalnum()]
    letters, words = _letters(text), [_letters(spelling) for spelling in spellings]
    found, cursor = {-1: 0, len(words): len(text)}, 0
    for index, word in enumerate(words):
        at = cursor
        if not letters.startswith(word, cursor):
            phrase = "".join(words[index : index + _RESYNC_WORDS])
            at = letters.find(phrase, cursor, cursor + _RESYNC_LETTERS)
        if 0 <= at < len(letters):
            gap = places[at - 1] + 1 if at else 0  # what lies between two words' letters
            opening = re.search(rf"\s(?![!?:;»])|[{_OPENING}]|$", text[gap : places[at]])
            found[index], cursor = gap + (opening.start() if opening else 0), at + len(word)
        elif not word:
            found[index] = len(text)
    indices, offsets = zip(*sorted(found.items()), strict=True)
    guesses = np.interp(np.arange(len(words)), indices, offsets)
    snapped = np.take(word_starts, np.searchsorted(word_starts, guesses, "right") - 1).tolist()
    starts = (found.get(index, snapped[index]) for index in range(1, len(words)))
    return list(accumulate(starts, max, initial=0))


def _letters(text: str) -> str:
    return "".join(character.lower()[0] for character in text if character.isalnum())
