"""One HTML file from the sources in this folder and a recording's turns."""

import json
import os
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Sequence
from hashlib import sha256
from importlib.resources import files
from itertools import accumulate
from pathlib import Path
from string import Template
from urllib.parse import quote

from binshift.turns import Turn, Turns
from binshift.views.comparison import Comparison

Passage = tuple[float, float, str | None, str]  # start, end, speaker, text

# Each is joined in this order. The scripts share one scope, and use only those before them.
_STYLES = ("theme", "layout", "lanes", "transcript")
_SCRIPTS = (
    *("common", "edits", "saving", "player", "selection", "viewport", "drawing", "speakers"),
    *("lanes", "transcript", "commands"),
)


def audio_link(audio: str | Path, page: str | Path | None = None) -> str:
    """The audio's URL relative to the page, or without a page to the working directory."""
    try:
        relative = Path(os.path.relpath(audio, Path(page).parent if page else Path()))
    except ValueError:  # on another Windows drive
        return Path(audio).absolute().as_uri()
    return quote(os.fsencode(relative.as_posix()))


def render_page(
    recording: str,
    audio_href: str | None,
    turns: Sequence[Turn],
    duration: float,
    confidences: Sequence[float] | None = None,
    passages: Iterable[Passage] | None = None,
    comparison: Comparison | None = None,
) -> str:
    """`confidences` holds a probability for each turn. Without a link the page asks for audio."""
    known = [None] * len(turns) if confidences is None else [float(c) for c in confidences]
    rated = sorted(zip(turns, known, strict=True), key=lambda pair: pair[0])
    ordered = Turns(turn for turn, _ in rated)
    numbers = {speaker: number for number, speaker in enumerate(ordered.speakers)}
    ends = [turn.end for turn in [*turns, *(comparison.reference if comparison else [])]]
    data = {
        "recording": recording,
        "audio": audio_href,
        "duration": _milliseconds(max([duration, *ends])),
        "speakers": list(numbers),
        "turns": [
            _span(turn.start, turn.end) | {"speaker": numbers[turn.speaker], "confidence": value}
            for turn, value in rated
        ],
        "passages": _passages(passages or [], ordered),
        "comparison": comparison and _comparison(comparison, numbers),
    }
    # Without "<", no text can end the script element that holds it.
    text = json.dumps(data, separators=(",", ":"), allow_nan=False).replace("<", "\\u003c")
    return Template(_source("page.html")).substitute(
        style="\n".join(_source(f"{name}.css") for name in _STYLES),
        script="\n".join(_source(f"{name}.js") for name in _SCRIPTS),
        data=text,
        digest=sha256(text.encode()).hexdigest(),
    )


def _passages(passages: Iterable[Passage], turns: Turns) -> list[dict[str, object]]:
    """Each is tied to a turn of its speaker, so that it follows when that turn is reassigned."""
    own = defaultdict(list)
    for number, turn in enumerate(turns):
        own[turn.speaker].append(number)
    reach = {name: list(accumulate((turns[n].end for n in own[name]), max)) for name in own}

    def nearest_turn(start: float, end: float, speaker: str | None) -> int | None:
        if speaker is None or speaker not in own:
            return None
        numbers, ends = own[speaker], reach[speaker]
        # From the turn that ends last before the passage to the first that starts after it.
        first = bisect_left(ends, ends[max(bisect_left(ends, start) - 1, 0)])
        last = bisect_left(numbers, end, lo=first, key=lambda n: turns[n].start)
        candidates = numbers[first : last + 1]
        # The overlap, or where there is none, minus the gap.
        return max(candidates, key=lambda n: min(end, turns[n].end) - max(start, turns[n].start))

    return [
        _span(start, end) | {"origin": nearest_turn(start, end, name), "text": text}
        for start, end, name, text in sorted(passages, key=lambda passage: passage[0])
    ]


def _comparison(comparison: Comparison, numbers: dict[str, int]) -> dict[str, object]:
    partners = {truth: numbers[found] for found, truth in comparison.partners.items()}
    spans = defaultdict(list)
    for start, end, speaker in sorted(comparison.reference):
        spans[speaker].append(_span(start, end))
    return {
        "summary": comparison.summary,
        "reference": [
            {"label": comparison.label(name), "partner": partners.get(name), "spans": spans[name]}
            for name in spans
        ],
        "errors": [
            {"name": name, "share": f"{percent:.1f}%", "spans": [_span(*span) for span in wrong]}
            for name, percent, wrong in comparison.errors
        ],
    }


def _span(start: float, end: float) -> dict[str, object]:
    return {"start": _milliseconds(start), "end": _milliseconds(end)}


def _milliseconds(seconds: float) -> int:
    return round(1000 * round(seconds, 3))  # as the RTTM writer rounds


def _source(name: str) -> str:
    return files(__package__).joinpath(name).read_text("utf-8")
