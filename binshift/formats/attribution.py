"""Who says a transcript's lines and words, given the turns."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike

from binshift.core.arrays import Floats, Ints, Mask
from binshift.formats.transcript_words import Word, continues_word, ends_clause, ends_sentence
from binshift.turns import Turn, Turns

# What a change of speaker costs, in the seconds of speech that are worth moving to avoid it.
# Chosen on dev speakers with tests/bench/bench_transcripts.py.
_INSIDE_CLAUSE = 1.0
_BETWEEN_CLAUSES = 0.1  # or lines; and anywhere in a transcript without punctuation
_UNTIMED = 2.0  # times as much where the words' times are interpolated
PAUSE = 0.5  # seconds; the cost falls to 0 as the pause between two words grows to this
_NEAREST = 0.05  # seconds of speech that being the nearest speaker counts as
_WORD_LINE = 0.7  # seconds; where most lines are shorter, they are single words


def main_speakers(spans: ArrayLike, turns: Sequence[Turn]) -> list[str | None]:
    """For each (start, end), who speaks longest in it, or else nearest. None without turns."""
    spans = np.reshape(spans, (-1, 2))
    if not (names := Turns(turns).speakers):
        return [None] * len(spans)
    return [names[index] for index in _evidence(spans, turns).argmax(axis=1)]


def word_speakers(words: Sequence[Word], turns: Sequence[Turn]) -> list[str | None]:
    """Each word's main speaker, with the changes moved to a sentence end or pause nearby."""
    if not (words and (names := Turns(turns).speakers)):
        return [None] * len(words)
    evidence = _evidence(np.array([word[:2] for word in words]), turns)
    return [names[index] for index in _best_path(evidence, cut_costs(words))]


def line_starts(words: Sequence[Word]) -> Mask:
    """Which words open a line; none in a transcript that has a line for each word."""
    opens = np.array([word.opens_line for word in words], bool)
    edges = [*np.flatnonzero(opens), len(words)]
    seconds = [words[end - 1].end - words[first].start for first, end in pairwise(edges)]
    return opens & bool(seconds and np.median(seconds) > _WORD_LINE)


def cut_costs(words: Sequence[Word]) -> Floats:
    """Of a change of speaker before each word: 0 after a sentence, infinite inside a word."""
    costs, opens = np.zeros(len(words)), line_starts(words)
    punctuated = sum(map(ends_sentence, words)) > len(words) / 100
    before = words[0] if words else Word(0, 0, "")
    for index, word in enumerate(words[1:], 1):
        if word.text and not opens[index] and continues_word(word.text, before.text):
            costs[index] = np.inf
        elif not ends_sentence(before):
            between = opens[index] or ends_clause(before) or not punctuated
            cost = _BETWEEN_CLAUSES if between else _INSIDE_CLAUSE
            cost *= 1 if word.timed or word.opens_line else _UNTIMED
            costs[index] = cost * min(max(1 - (word.start - before.end) / PAUSE, 0), 1)
        before = word if word.text else before
    return costs


def _best_path(evidence: Floats, costs: Floats) -> Ints:
    """The speakers s that maximise Σ evidence[i, s_i] − Σ costs[i]·[s_i ≠ s_i−1] (Viterbi)."""
    best = evidence.copy()
    for i in range(1, len(best)):
        best[i] += np.maximum(best[i - 1], best[i - 1].max() - costs[i])
    path = best.argmax(axis=1)
    for i in range(len(best) - 1, 0, -1):
        if best[i - 1, path[i]] >= best[i - 1, path[i - 1]] - costs[i]:
            path[i - 1] = path[i]
    return path


def _evidence(spans: Floats, turns: Sequence[Turn]) -> Floats:
    """(spans, speakers): the seconds that each speaks in a span, and a little for the nearest."""
    names = Turns(turns).speakers
    spoken, distance = np.zeros((2, len(spans), len(names)))
    for column, name in enumerate(names):
        own = [(t.start, 1) for t in turns if t.speaker == name]
        own += [(t.end, -1) for t in turns if t.speaker == name]
        edges, steps = np.array(sorted(own)).T
        talking = steps.cumsum() > 0
        so_far = np.interp(spans, edges, np.append(0, np.cumsum(np.diff(edges) * talking[:-1])))
        spoken[:, column] = (so_far[:, 1] - so_far[:, 0]).round(6)
        after = np.searchsorted(edges, spans[:, 0], "right")
        padded = np.concatenate(([-np.inf], edges, [np.inf]))
        gap = np.minimum(spans[:, 0] - padded[after], padded[after + 1] - spans[:, 1])
        distance[:, column] = gap.clip(0) * ~np.append(False, talking)[after]
    return spoken + _NEAREST * (distance == distance.min(axis=1, keepdims=True))
