"""From a speaker for each frame to turns."""

from collections.abc import Iterator, Mapping
from itertools import pairwise

import numpy as np

from binshift.core.arrays import FRAME_RATE, Ints, Mask, frames_in, gaps, lengths
from binshift.diarization.resegmentation import NOBODY
from binshift.turns import Turn, Turns, stranger_names

_OFFSET = 0.01  # a frame's 10 ms lie in the middle of its 25 ms window
_SLIVER = 15  # frames


def absorb_slivers(labels: Ints) -> Ints:
    """A run too short to hold a syllable goes to a speaker whom it touches."""
    labels = labels.copy()
    for start, end in _slivers(labels):
        before = labels[start - 1] if start else NOBODY
        after = labels[end] if end < len(labels) else NOBODY
        if max(before, after) != NOBODY:
            labels[start:end] = after if before == NOBODY else before
    return labels


def bridge_pauses(labels: Ints, longest: int) -> Ints:
    """A speaker keeps the floor through a short pause."""
    pauses = gaps(labels != NOBODY)
    before, after = labels[pauses[:, 0] - 1], labels[pauses[:, 1]]
    pauses = pauses[(lengths(pauses) <= longest) & (before == after)]
    bridged = labels.copy()
    bridged[frames_in(pauses)] = np.repeat(labels[pauses[:, 1]], lengths(pauses))
    return bridged


def second_speakers(labels: Ints, overlap: Mask, reach: int) -> Ints:
    """In each overlap, the other speaker who talks nearest in time, if within `reach` frames."""
    second = np.full_like(labels, NOBODY)
    found = np.array(list(_labelled_runs(labels)), int).reshape(-1, 3)
    for speaker in np.unique(labels[overlap & (labels != NOBODY)]):
        if len(others := found[found[:, 2] != speaker]):
            frames = frames_in(found[found[:, 2] == speaker, :2])
            frames = frames[overlap[frames]]
            ends = (others[:, :2] - [0, 1]).ravel()  # each run's first and last frame
            nearest = ends[np.searchsorted((ends[1:] + ends[:-1]) / 2, frames)]
            second[frames] = np.where(abs(nearest - frames) <= reach, labels[nearest], NOBODY)
    for start, end in _slivers(second):
        second[start:end] = NOBODY
    return second


def to_turns(*layers: Ints, names: Mapping[int, str] = {}) -> Turns:
    """Those without a name are numbered in order of appearance, after any speakerN in `names`."""
    found: dict[int, list[list[int]]] = {}
    for start, end, speaker in sorted(run for layer in layers for run in _labelled_runs(layer)):
        own = found.setdefault(speaker, [])
        if own and start < own[-1][1] + _SLIVER:  # a speaker's runs in two layers make one turn
            own[-1][1] = max(own[-1][1], end)
        else:
            own.append([start, end])
    unused = stranger_names(names.values())
    named = {names.get(speaker) or next(unused): own for speaker, own in found.items()}
    return Turns(
        sorted(Turn(_seconds(a), _seconds(b), name) for name, own in named.items() for a, b in own)
    )


def _labelled_runs(labels: Ints) -> Iterator[tuple[int, int, int]]:
    padded = np.pad(labels, 1, constant_values=NOBODY)
    edges = np.flatnonzero(padded[1:] != padded[:-1]).tolist()
    return ((a, b, int(labels[a])) for a, b in pairwise(edges) if labels[a] != NOBODY)


def _slivers(labels: Ints) -> list[tuple[int, int]]:
    return [(start, end) for start, end, _ in _labelled_runs(labels) if end - start < _SLIVER]


def _seconds(frame: int) -> float:
    return round(frame / FRAME_RATE + _OFFSET, 2)
