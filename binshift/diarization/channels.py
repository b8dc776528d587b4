"""Calls and close microphones: each channel is one speaker."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from binshift.core.arrays import FRAME_RATE, Floats, Ints, Mask, count_in, runs, span_mask
from binshift.errors import BinshiftError
from binshift.turns import Turn, Turns

LEVEL_FRAMES = 51  # long enough to take in a telephone line's echo
SHORTEST_TURN_FRAMES = 20
LEAST_EVIDENCE_FRAMES = 50
# In dB.
WIDEST_MARGIN = 9.0  # over the estimated crosstalk
ECHO = 18.0  # Under the dominant channel, at equal gain: echo that comes and goes.
OVER_NOISE = 6.0
SPEECH_RANGE = 15.0  # under a channel's peak; quieter frames say more about noise than crosstalk
LEAST_SEPARATION = 5.0
UNUSED = 12.0  # A copy this far under the original is a microphone that nobody speaks into.
COPY_SPREAD, COPY_RANGE = 1.5, 40.0


def channel_turns(
    speech: Sequence[Turns], levels: Sequence[Floats], kind: str = "channel"
) -> list[Turns]:
    """Each channel's own turns, from the speech heard on it and its frames' levels in dB.

    While j alone speaks, L_i − L_j = leak[i, j] = gain_i − gain_j − attenuation. Speech on i is
    its own where L_i − L_j exceeds that by a margin, for every j. The gains cancel in the
    separation, −(leak[i, j] + leak[j, i]), of which the margin is a quarter.
    """
    heard = np.array([_mask(turns, len(levels[0])) for turns in speech])
    if not heard.any():
        return [Turns() for _ in speech]
    level = np.array([_smoothed(one) for one in levels])
    peak = np.percentile(level, 99, axis=1)
    dominant = _dominant(level, peak, heard)
    talkers = {j for j in range(len(level)) if (dominant == j).sum() >= LEAST_EVIDENCE_FRAMES}
    leak = np.full((len(level), len(level)), -np.inf)
    for j in talkers:  # Overlap only raises the difference, hence a low quantile.
        leak[:, j] = np.percentile(level[:, dominant == j] - level[j, dominant == j], 25, axis=1)
    separation = -(leak + leak.T)
    for i, j in combinations(np.flatnonzero(heard.any(axis=1)).tolist(), 2):
        if separation[i, j] < LEAST_SEPARATION or _is_copy(level[i], level[j]):
            if abs(peak[i] - peak[j]) < UNUSED:
                raise BinshiftError(
                    f"{kind}s {i + 1} and {j + 1} are identical, or nearly so, and can't tell "
                    f"speakers apart; leave out --{kind} each"
                )
            unused = i if peak[i] < peak[j] else j
            heard[unused] = False
            talkers.discard(unused)

    threshold = leak + np.minimum(separation / 4, WIDEST_MARGIN)
    gain = {j: np.median(level[j, dominant == j]) for j in talkers}
    turns = []
    for i, own in enumerate(heard.copy()):
        for j in talkers - {i}:
            echo = gain.get(i, gain[j]) - gain[j] - ECHO
            own &= level[i] - level[j] > max(threshold[i, j], echo)
        # In another's pauses every channel is at its noise level, and passes the test above.
        audible = heard.sum(axis=0) == 1
        audible |= level[i] > np.percentile(level[i], 5) + OVER_NOISE
        turns.append(_turns(own, audible, f"{kind}{i + 1}"))
    return turns


def _dominant(level: Floats, peak: Floats, heard: Mask) -> Ints:
    """The channel of whoever speaks loudest in each frame, or -1.

    A quiet channel has either a low gain or nobody at it. Making up half of its shortfall suits
    both: crosstalk alone still loses, and speech wins down to a gain of twice the attenuation.
    """
    loudest = np.where(heard, level - peak[:, None] / 2, -np.inf).argmax(axis=0)
    speaking = heard & (level > peak[:, None] - SPEECH_RANGE)
    return np.where(speaking[loudest, np.arange(len(loudest))], loudest, -1)


def _is_copy(first: Floats, second: Floats) -> bool:
    """Whether two channels differ by a gain alone, in pauses as in speech."""
    sounding = (first > first.max() - COPY_RANGE) | (second > second.max() - COPY_RANGE)
    return bool(np.ptp((first - second)[sounding]) < COPY_SPREAD)


def _mask(turns: Turns, num_frames: int) -> Mask:
    times = np.array([(turn.start, turn.end) for turn in turns]).reshape(-1, 2)
    return span_mask(np.rint(times * FRAME_RATE).astype(int), num_frames)


def _smoothed(level: Floats) -> Floats:
    power = np.pad(10 ** (level.astype(float) / 10), LEVEL_FRAMES // 2, "edge")
    return 10 * np.log10(np.convolve(power, np.full(LEVEL_FRAMES, 1 / LEVEL_FRAMES), "valid"))


def _turns(own: Mask, audible: Mask, speaker: str) -> Turns:
    spans = runs(own)
    times = spans[count_in(audible, spans) >= SHORTEST_TURN_FRAMES] / FRAME_RATE
    return Turns(Turn(start, end, speaker) for start, end in times.tolist())
