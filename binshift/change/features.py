"""What BinSeg reads, and where its frames lie in time."""

from binshift.core.arrays import FRAME_RATE, Floats, Ints

_OFFSET = 0.75  # frame t is centred on t + 1.25 steps, so this lies between it and the one before


def binseg_features(mfcc: Floats) -> Floats:
    """The first 12 cepstra, without the energy (Zdansky, 2006, Section 4.1)."""
    return mfcc[:, 1:13]


def change_times(positions: Ints) -> Floats:
    return (positions + _OFFSET) / FRAME_RATE
