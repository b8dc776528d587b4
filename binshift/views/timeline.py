"""Turns drawn along a time axis."""

import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import cycle
from typing import NamedTuple

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MultipleLocator

from binshift.formats.export import clock
from binshift.turns import Turn, Turns
from binshift.views.comparison import Comparison
from binshift.views.style import COLOURS, GREY, INK, new_figure, render

_ERROR_COLOUR = "#c81e1e"
_TICK_SECONDS = (0.1, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 36_000)
_MAX_TICKS = 12
_MAX_HEIGHT = 30.0  # inches


class _Lane(NamedTuple):
    name: str
    spans: Sequence[tuple[float, float]]
    colour: str
    height: float = 0.7


def timeline_picture(
    kind: str,
    recording: str,
    turns: Sequence[Turn],
    duration: float,
    comparison: Comparison | None = None,
) -> bytes:
    """`kind` is png, svg or pdf."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")  # drawn as a box instead
        return render(timeline(recording, turns, duration, comparison), kind)


def timeline(
    title: str, turns: Sequence[Turn], duration: float, comparison: Comparison | None = None
) -> Figure:
    """A lane a speaker. A reference speaker lies under their partner, and the errors last."""
    colours = _colours(Turns(turns).speakers)
    lanes = [_Lane(speaker, _spans(turns, speaker), colours[speaker]) for speaker in colours]
    if comparison:
        lanes = list(_with_reference(lanes, comparison))
        title = f"{title}: {comparison.summary}"
        duration = max([duration, *(turn.end for turn in comparison.reference)])
    figure, (axes,) = new_figure(height=_height(len(lanes)))
    for row, lane in enumerate(lanes):
        _draw_lane(axes, row, lane)
    _name_lanes(axes, [lane.name for lane in lanes])
    _finish(axes, title, duration)
    return figure


def compact_timeline(
    title: str, turns: Sequence[Turn], duration: float, comparison: Comparison
) -> Figure:
    """Three lanes however many speak: the reference, the output and the errors.

    Paired speakers share a colour. Those who talk at once share their lane's height.
    """
    reference, partners = comparison.reference, comparison.partners
    # RTTM names hold no space, so an unpaired speaker can't be taken for one of the reference.
    renamed = [t._replace(speaker=partners.get(t.speaker, f"extra {t.speaker}")) for t in turns]
    colours = _colours(Turns([*reference, *renamed]).speakers)

    figure, (axes,) = new_figure(height=1.75)
    for row, side in enumerate([reference, renamed]):
        overlaps = list(_overlaps(side))
        _draw_bars(axes, side, row - 0.4, 0.8, colours)
        _draw_bars(axes, [earlier for earlier, _ in overlaps], row - 0.4, 0.4, colours)
        _draw_bars(axes, [later for _, later in overlaps], row, 0.4, colours)
    wrong = sorted(span for kind in comparison.errors for span in kind.spans)
    _draw_lane(axes, 2, _Lane("errors", wrong, _ERROR_COLOUR, 0.5))
    _name_lanes(axes, ["reference", "binshift", "errors"])
    _finish(axes, title, duration)
    return figure


def _with_reference(lanes: Sequence[_Lane], comparison: Comparison) -> Iterator[_Lane]:
    def reference_lane(speaker: str, colour: str) -> _Lane:
        return _Lane(comparison.label(speaker), _spans(comparison.reference, speaker), colour, 0.3)

    for lane in lanes:
        yield lane
        if lane.name in comparison.partners:
            yield reference_lane(comparison.partners[lane.name], lane.colour)
    for speaker in Turns(comparison.reference).speakers:
        if speaker not in comparison.partners.values():
            yield reference_lane(speaker, GREY)
    for kind in comparison.errors:
        yield _Lane(f"{kind.name} {kind.percent:.1f}%", kind.spans, _ERROR_COLOUR, 0.5)


def _spans(turns: Sequence[Turn], speaker: str) -> list[tuple[float, float]]:
    return [(turn.start, turn.end) for turn in turns if turn.speaker == speaker]


def _colours(speakers: Sequence[str]) -> dict[str, str]:
    return dict(zip(speakers, cycle(COLOURS)))


def _overlaps(turns: Iterable[Turn]) -> Iterator[tuple[Turn, Turn]]:
    """The shared parts of a turn and of one that starts within it."""
    longest = Turn(0, 0, "")
    for turn in sorted(turns):
        if turn.start < longest.end:
            shared = turn._replace(end=min(turn.end, longest.end))
            yield shared._replace(speaker=longest.speaker), shared
        longest = max(longest, turn, key=lambda candidate: candidate.end)


def _height(lanes: int) -> float:
    return min(0.9 + 0.3 * max(lanes, 1), _MAX_HEIGHT)


def _draw_lane(axes: Axes, row: int, lane: _Lane) -> None:
    bars = [(start, end - start) for start, end in lane.spans]
    axes.broken_barh(bars, (row - lane.height / 2, lane.height), color=lane.colour, linewidth=0)


def _draw_bars(
    axes: Axes, turns: Sequence[Turn], top: float, height: float, colours: Mapping[str, str]
) -> None:
    bars = [(turn.start, turn.duration) for turn in turns]
    axes.broken_barh(
        bars, (top, height), facecolors=[colours[t.speaker] for t in turns], linewidth=0
    )


def _name_lanes(axes: Axes, names: Sequence[str]) -> None:
    axes.set_yticks(range(len(names)), names, parse_math=False)
    axes.set_ylim(max(len(names), 1) - 0.5, -0.5)
    axes.tick_params(axis="y", length=0)
    axes.grid(False, axis="y")
    axes.spines["left"].set_visible(False)


def _finish(axes: Axes, title: str, duration: float) -> None:
    duration = max(duration, _TICK_SECONDS[0])
    step = next((s for s in _TICK_SECONDS if duration / s <= _MAX_TICKS), duration / _MAX_TICKS)
    first, last = 3 * (duration < 3600), -2 if step < 1 else -4  # of hh:mm:ss.mmm
    axes.set_xlim(0, duration)
    axes.xaxis.set_major_locator(MultipleLocator(step))
    axes.xaxis.set_major_formatter(lambda seconds, _: clock(seconds)[first:last])
    axes.tick_params(axis="x", labelcolor=GREY)
    axes.set_title(title, loc="left", fontsize=10, color=INK, parse_math=False)
