"""Reference and system turns on one time axis, cut into pieces within which nothing changes.

Times are whole microseconds here, so turns that touch leave no sliver between them.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from binshift.core.arrays import Floats, Ints, Spans
from binshift.errors import BinshiftError
from binshift.turns import Turn

Regions = Sequence[tuple[float, float]]

TICKS_PER_SECOND = 1_000_000
MAX_SPEAKER_PAIRS = 25_000_000  # a table of them takes 200 MB


@dataclass(frozen=True)
class Side:
    """One side's speech as spans of pieces, sorted by speaker. No one overlaps themself."""

    names: list[str]
    speakers: Ints
    spans: Spans

    def talking(self, num_pieces: int, speaker: int | None = None) -> Ints:
        """How many speakers talk in each piece; or, as 0 or 1, whether one speaker does."""
        spans = self.spans if speaker is None else self.spans[self.speakers == speaker]
        return _depth(spans, num_pieces)

    def totals(self, amounts: Ints) -> Floats:
        """For each speaker, the sum of `amounts` over the pieces in which they talk."""
        running = np.concatenate(([0], amounts.cumsum()))
        sums = running[self.spans[:, 1]] - running[self.spans[:, 0]]
        return np.bincount(self.speakers, sums, len(self.names)).astype(float)


@dataclass(frozen=True)
class Alignment:
    reference: Side
    system: Side
    cuts: Ints  # the times between which the pieces lie
    evaluated: Ints  # the length of each piece, or 0 outside the UEM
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
    """How many spans cover each piece."""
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
    if shape[0] > shape[1]:
        return [table.T for table in _together(columns, rows, *lengths)]
    tables = np.zeros((len(lengths), *shape))
    for speaker in range(shape[0]):
        talks = rows.talking(len(lengths[0]), speaker)
        tables[:, speaker] = [columns.totals(length * talks) for length in lengths]
    return list(tables)
