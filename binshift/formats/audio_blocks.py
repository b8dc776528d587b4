"""Audio in blocks, as every decoder gives it."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

BLOCK_SAMPLES = 1 << 18  # a megabyte, which stays in the cache on its way to the features

Samples = NDArray[np.float32]


@dataclass(frozen=True)
class Decoded:
    """Audio at its own rate, in blocks of (frames, channels)."""

    rate: int
    channels: int
    frames: int  # 0 unless the file states it
    blocks: Iterator[Samples]
    tracks: tuple[int, ...] = ()  # the channels in each, where tracks stand side by side
    seconds: float = 0  # an estimate where `frames` is 0, for a progress bar


def block_frames(channels: int) -> int:
    return max(BLOCK_SAMPLES // channels, 1)
