"""Turns drawn along a time axis."""

import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import cycle
from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MultipleLocator

from binshift.core.arrays import runs
from binshift.errors import BinshiftError
from binshift.formats.atomic import atomic_path
from binshift.formats.export import clock
from binshift.scoring.alignment import TICKS_PER_SECOND, align
from binshift.scoring.der import map_speakers, wrong_pieces
from binshift.turns import Turn, Turns
from binshift.views.style import COLOURS, GREY, INK, new_figure, render

PICTURE_SUFFIXES = (".png", ".svg", ".pdf")
_ERROR_COLOUR = "#c81e1e"
_TICK_SECONDS = (0.1, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 36_000)
_MAX_TICKS = 12
_MAX_HEIGHT = 30.0  # inches


def save_timeline(path: str | Path, recording: str, turns: Sequence[Turn], duration: float) -> None:
    """A picture with a lane for each speaker, of the kind that the path's suffix names."""
    suffix = Path(path).suffix.lower()
    if suffix not in PICTURE_SUFFIXES:
        raise BinshiftError(f"{path}: a picture's name ends in {', '.join(PICTURE_SUFFIXES)}")
    figure, (axes,) = new_figure(height=_height(len(Turns(turns).speakers)))
    draw_turns(axes, turns)
    _finish(axes, recording, duration)
    with warnings.catch_warnings(), atomic_path(path) as temporary:
        warnings.filterwarnings("ignore", "Glyph .* missing from")  # drawn as a box instead
        temporary.write_bytes(render(figure, suffix[1:]))


def draw_turns(axes: Axes, turns: Sequence[Turn]) -> None:
    """A lane and a colour for each speaker."""
    colours = _colours(Turns(turns).speakers)
    for row, speaker in enumerate(colours):
        _draw_bars(axes, [t for t in turns if t.speaker == speaker], row - 0.35, 0.7, colours)
    _name_lanes(axes, list(colours))


def comparison(
    title: str, reference: Sequence[Turn], system: Sequence[Turn], duration: float, collar: float
) -> Figure:
    """Reference over output, with the errors that DER counts marked beneath.

    Paired speakers share a colour. Those who talk at once share their lane's height.
    """
    alignment = align(reference, system, collar)
    pairs = map_speakers(alignment)
    partners = {alignment.system.names[s]: alignment.reference.names[r] for r, s in pairs}
    # RTTM names hold no space, so an unpaired speaker can't be taken for one of the reference.
    renamed = [t._replace(speaker=partners.get(t.speaker, f"extra {t.speaker}")) for t in system]
    colours = _colours(Turns([*reference, *renamed]).speakers)

    figure, (axes,) = new_figure(height=1.75)
    for row, turns in enumerate([reference, renamed]):
        overlaps = list(_overlaps(turns))
        _draw_bars(axes, turns, row - 0.4, 0.8, colours)
        _draw_bars(axes, [earlier for earlier, _ in overlaps], row - 0.4, 0.4, colours)
        _draw_bars(axes, [later for _, later in overlaps], row, 0.4, colours)
    wrong = alignment.cuts[runs(wrong_pieces(alignment, pairs))] / TICKS_PER_SECOND
    axes.broken_barh([(a, b - a) for a, b in wrong], (1.75, 0.5), color=_ERROR_COLOUR, linewidth=0)
    _name_lanes(axes, ["reference", "binshift", "errors"])
    _finish(axes, title, duration)
    return figure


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
