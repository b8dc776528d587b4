"""From a speaker for each frame to turns."""

import numpy as np

from binshift.arrays import FRAME_RATE, Ints, Mask, lengths, runs, span_mask
from binshift.refinement.resegment import NOBODY
from binshift.turns import Turn, Turns

_OFFSET = 0.01  # a frame's 10 ms lie in the middle of its 25 ms window


def bridge_pauses(labels: Ints, longest: int) -> Ints:
    """A speaker keeps the floor through a short pause."""
    gaps = runs(labels != NOBODY).ravel()[1:-1].reshape(-1, 2)
    gaps = gaps[(lengths(gaps) <= longest) & (labels[gaps[:, 0] - 1] == labels[gaps[:, 1]])]
    bridged = labels.copy()
    bridged[span_mask(gaps, len(labels))] = np.repeat(labels[gaps[:, 1]], lengths(gaps))
    return bridged


def second_speakers(labels: Ints, overlap: Mask) -> Ints:
    """In each overlap, the other speaker who talks nearest in time."""
    second = np.full(len(labels), NOBODY)
    for speaker in np.unique(labels[overlap & (labels != NOBODY)]):
        others = np.flatnonzero((labels != speaker) & (labels != NOBODY))
        if len(others):
            frames = np.flatnonzero(overlap & (labels == speaker))
            nearest = np.searchsorted((others[1:] + others[:-1]) / 2, frames)
            second[frames] = labels[others[nearest]]
    return second


def to_turns(*layers: Ints) -> Turns:
    """Speakers are named in order of appearance."""
    speakers = np.unique(np.concatenate(layers))
    spans = sorted(
        (start, end, speaker)
        for speaker in speakers[speakers != NOBODY]
        for start, end in runs(np.any([layer == speaker for layer in layers], axis=0)).tolist()
    )
    names: dict[int, str] = {}
    return Turns(
        Turn(
            round(start / FRAME_RATE + _OFFSET, 2),
            round(end / FRAME_RATE + _OFFSET, 2),
            names.setdefault(speaker, f"speaker{len(names) + 1}"),
        )
        for start, end, speaker in spans
    )
