"""What every decoder returns."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from binshift.errors import BinshiftError

# A megabyte of float32: stays in the cache on its way to the features.
BLOCK_SAMPLES = 1 << 18

Samples = NDArray[np.float32]


@dataclass(frozen=True)
class Decoded:
    """Audio at its own rate, in blocks of (frames, channels). `frames` is 0 when unknown."""

    rate: int
    channels: int
    frames: int
    blocks: Iterator[Samples]


def block_frames(channels: int) -> int:
    return max(BLOCK_SAMPLES // channels, 1)


def truncated(detail: str) -> BinshiftError:
    return BinshiftError(f"the file is truncated: {detail}")


def cut_short(found: int, declared: int, rate: int) -> BinshiftError:
    return truncated(f"it holds {found / rate:.2f} s of the {declared / rate:.2f} s it declares")


def bytes_missing(found: int, declared: int) -> BinshiftError:
    return truncated(f"it holds {found:,} of the {declared:,} bytes it declares")


def followed_by(blocks: Iterator[Samples], check: Callable[[], None]) -> Iterator[Samples]:
    yield from blocks
    check()
