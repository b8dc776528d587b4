"""Reference and system turns on one time axis, cut into intervals within which nothing changes.

Times are whole microseconds here, so turns that touch leave no sliver between them.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Literal

import numpy as np

from binshift.core.arrays import Floats, Ints, Spans, frames_in
from binshift.errors import BinshiftError
from binshift.turns import Turn

Regions = Sequence[tuple[float, float]]

TICKS_PER_SECOND = 1_000_000
MAX_SPEAKER_PAIRS = 25_000_000  # a table of them takes 200 MB
_BATCH_PAIRS = 100_000  # of overlapping turns


@dataclass(frozen=True)
class Side:
    """One side's speech as spans of intervals, sorted by speaker. No one overlaps themself."""

    names: list[str]
    speakers: Ints
    spans: Spans

    def talking(self, num_intervals: int, speaker: int | None = None) -> Ints:
        """How many speakers talk in each interval; or, as 0 or 1, whether one speaker does."""
        spans = self.spans if speaker is None else self.spans[self.speakers == speaker]
        return _depth(spans, num_intervals)

    def totals(self, amounts: Ints) -> Floats:
        """For each speaker, the sum of `amounts` over the intervals in which they talk."""
        running = np.concatenate(([0], amounts.cumsum()))
        sums = running[self.spans[:, 1]] - running[self.spans[:, 0]]
        return np.bincount(self.speakers, sums, len(self.names)).astype(float)


@dataclass(frozen=True)
class Alignment:
    reference: Side
    system: Side
    cuts: Ints  # the times between which the intervals lie
    evaluated: Ints  # the length of each interval, or 0 outside the UEM
    scored: Ints  # the same, also 0 in collars and skipped overlap
    together: Floats  # (reference, system speakers): evaluated time in which both talk
    together_scored: Floats


def align(
    reference: Sequence[Turn],
    system: Sequence[Turn],
    collar: float = 0.0,
    skip_overlap: bool = False,
    uem: Regions | None = None,
) -> Alignment:
    """As in md-eval, collars and overlap come from the reference's turns as they are written."""
    reference_times, system_times = _times(reference), _times(system)
    collars = reference_times.reshape(-1, 1) + _ticks([-collar, collar])
    regions = _ticks([] if uem is None else uem).reshape(-1, 2)
    groups = [reference_times, system_times, collars, regions]
    cuts, indices = np.unique(np.concatenate(groups).ravel(), return_inverse=True)
    reference_spans, system_spans, collar_spans, region_spans = np.split(
        indices.reshape(-1, 2), np.cumsum([len(group) for group in groups[:-1]])
    )

    evaluated = np.diff(cuts)
    size = len(evaluated)
    if uem is not None:
        evaluated *= _depth(region_spans, size) > 0
    scored = evaluated * (_depth(collar_spans, size) == 0)
    if skip_overlap:
        scored *= _depth(reference_spans, size) < 2

    truth, found = _side(reference, reference_spans, size), _side(system, system_spans, size)
    together = _together(truth, found, evaluated, scored)
    return Alignment(truth, found, cuts, evaluated, scored, *together)


def _ticks(seconds: Sequence[object]) -> Ints:
    return np.rint(np.array(seconds, float) * TICKS_PER_SECOND).astype(np.int64)


def _times(turns: Sequence[Turn]) -> Ints:
    return _ticks([[turn.start for turn in turns], [turn.end for turn in turns]]).T


def _depth(spans: Spans, size: int) -> Ints:
    """How many spans cover each interval."""
    opened = np.bincount(spans[:, 0], minlength=size + 1)
    closed = np.bincount(spans[:, 1], minlength=size + 1)
    return (opened - closed).cumsum()[:-1]


def _side(turns: Sequence[Turn], spans: Spans, size: int) -> Side:
    labels = [turn.speaker for turn in turns]
    names = sorted(set(labels))
    numbers = {name: number for number, name in enumerate(names)}
    speakers = np.array([numbers[label] for label in labels], int)
    order = np.lexsort((spans[:, 0], speakers))
    speakers = speakers[order]
    # With the speakers laid end to end, start each span where the earlier ones have ended.
    offsets = speakers[:, None] * (size + 1)
    spans = spans[order] + offsets
    spans[1:] = np.maximum(spans[1:], np.maximum.accumulate(spans[:-1, 1:]))
    return Side(names, speakers, spans - offsets)


def _together(rows: Side, columns: Side, *lengths: Ints) -> list[Floats]:
    """For each kind of length, the time that each pair of speakers shares."""
    shape = len(rows.names), len(columns.names)
    if shape[0] * shape[1] > MAX_SPEAKER_PAIRS:
        raise BinshiftError(
            f"{shape[0]} speakers against {shape[1]} in one recording: "
            f"the limit is {MAX_SPEAKER_PAIRS:,} pairs"
        )
    tables = np.zeros((len(lengths), shape[0] * shape[1]))
    elapsed = [np.append(0.0, length.cumsum()) for length in lengths]
    overlaps = chain(
        _starting_within(rows.spans, columns.spans, "left"),
        (pair[::-1] for pair in _starting_within(columns.spans, rows.spans, "right")),
    )
    for row, column in overlaps:
        start = np.maximum(rows.spans[row, 0], columns.spans[column, 0])
        end = np.minimum(rows.spans[row, 1], columns.spans[column, 1])
        cells = rows.speakers[row] * shape[1] + columns.speakers[column]
        for table, clock in zip(tables, elapsed, strict=True):
            np.add.at(table, cells, clock[end] - clock[start])
    return [table.reshape(shape) for table in tables]


def _starting_within(
    outer: Spans, inner: Spans, side: Literal["left", "right"]
) -> Iterator[tuple[Ints, Ints]]:
    """Index pairs in which the inner span starts in the outer; with "left", also at its start."""
    order = np.argsort(inner[:, 0])
    starts = inner[order, 0]
    first = starts.searchsorted(outer[:, 0], side)
    ranges = np.column_stack([first, np.maximum(first, starts.searchsorted(outer[:, 1]))])
    sizes = ranges[:, 1] - first
    batches = np.flatnonzero(np.diff(sizes.cumsum() // _BATCH_PAIRS)) + 1
    for batch in np.split(np.arange(len(outer)), batches):
        yield batch.repeat(sizes[batch]), order[frames_in(ranges[batch])]
