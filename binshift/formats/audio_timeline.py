"""Lay decoded audio out in time, as a player does."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from binshift.formats.audio_blocks import Samples, block_frames

JITTER_SECONDS = 0.03  # Timestamps are rounded, or read from a clock as packets arrive.
LONGEST_OVERLAP_SECONDS = 1  # A larger step back is a new clock, as in files joined end to end.
LONGEST_BROADCAST_GAP_SECONDS = 10  # FFmpeg's own rule for a transport stream's new clock


class Run(NamedTuple):
    """Samples without a gap, and the first one's timestamp in seconds."""

    time: float | None
    samples: Samples


def follow_timestamps(runs: Iterable[Run], rate: int, start: float, kind: str) -> Iterator[Samples]:
    """Blocks from the container's `start` on, with gaps made silence and overlaps dropped.

    `kind` is FFmpeg's name for the container.
    """
    # Ogg's positions count samples, so they never overlap; bare MP3 and AAC have no timestamps.
    earliest = 0 if kind == "ogg" else -LONGEST_OVERLAP_SECONDS
    latest = LONGEST_BROADCAST_GAP_SECONDS if kind == "mpegts" else np.inf
    done = 0
    for time, samples in runs:
        step = block_frames(samples.shape[1])
        gap = 0 if time is None or kind in ("mp3", "aac") else time - start - done / rate
        if gap < earliest - JITTER_SECONDS or (done and gap > latest):
            start += gap
        elif gap > JITTER_SECONDS:
            for left in range(round(gap * rate), 0, -step):
                yield np.zeros((min(left, step), samples.shape[1]), np.float32)
            done += round(gap * rate)
        elif gap < -3 * JITTER_SECONDS:  # The sound card's clock runs ahead of the recorder's.
            samples = samples[round(-gap * rate) :]
        done += len(samples)
        yield from (samples[first : first + step] for first in range(0, len(samples), step))
