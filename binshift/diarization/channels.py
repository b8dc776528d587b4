"""Calls and close microphones: each channel is one speaker."""

from collections.abc import Sequence

import numpy as np

from binshift.core.arrays import FRAME_RATE, Floats, Mask, lengths, runs, span_mask
from binshift.turns import Turn, Turns

# What is this far under another channel's speech is that speech, as echo or across the table.
CROSSTALK_DB = 12.0
LEVEL_FRAMES = 51  # long enough to take in a telephone line's echo
SHORTEST_TURN_FRAMES = 20


def channel_turns(
    speech: Sequence[Turns], levels: Sequence[Floats], kind: str = "channel"
) -> list[Turns]:
    """Each channel's own turns, from the speech heard on it and its frames' levels in dB."""
    heard = np.array([_mask(turns, len(levels[0])) for turns in speech])
    if not heard.any():
        return [Turns() for _ in speech]
    power = np.array([_smoothed(10 ** (level.astype(float) / 10)) for level in levels])
    loudest = np.where(heard, power, 0).max(axis=0)
    own = heard & (power * 10 ** (CROSSTALK_DB / 10) > loudest)
    return [_turns(mask, f"{kind}{number}") for number, mask in enumerate(own, 1)]


def _mask(turns: Turns, num_frames: int) -> Mask:
    times = np.array([(turn.start, turn.end) for turn in turns]).reshape(-1, 2)
    return span_mask(np.rint(times * FRAME_RATE).astype(int), num_frames)


def _smoothed(values: Floats) -> Floats:
    return np.convolve(np.pad(values, LEVEL_FRAMES // 2), np.ones(LEVEL_FRAMES), "valid")


def _turns(mask: Mask, speaker: str) -> Turns:
    spans = runs(mask)
    times = spans[lengths(spans) >= SHORTEST_TURN_FRAMES] / FRAME_RATE
    return Turns(Turn(start, end, speaker) for start, end in times.tolist())
