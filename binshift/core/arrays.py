"""Array types, units, and runs of frames."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]
Spans = Ints  # (n, 2): the first frame and the one after the last

SAMPLE_RATE = 16_000
FRAME_RATE = 100


def runs(mask: Mask) -> Spans:
    """The spans in which the mask is true."""
    return np.flatnonzero(np.diff(mask, prepend=False, append=False)).reshape(-1, 2)


def gaps(mask: Mask) -> Spans:
    """The spans between its runs."""
    return runs(mask).ravel()[1:-1].reshape(-1, 2)


def lengths(spans: Spans) -> Ints:
    return spans[:, 1] - spans[:, 0]


def frames_in(spans: Spans) -> Ints:
    """Every frame of every span, in order."""
    sizes = lengths(spans)
    return np.arange(sizes.sum()) + np.repeat(spans[:, 1] - np.cumsum(sizes), sizes)


def count_in(mask: Mask, spans: Spans) -> Ints:
    """How many frames of each span are true."""
    return lengths(np.append(0, np.cumsum(mask))[spans])


def span_mask(spans: Spans, num_frames: int) -> Mask:
    mask = np.zeros(num_frames, bool)
    for start, end in spans.clip(0, num_frames).tolist():
        mask[start:end] = True
    return mask


def close_gaps(mask: Mask, longest: int) -> Mask:
    """The mask with its inner gaps of at most `longest` frames filled."""
    inner = gaps(mask)
    return mask | span_mask(inner[lengths(inner) <= longest], len(mask))


def moving_mean(rows: Floats, reach: int) -> Floats:
    """Of each row and `reach` to either side, mirrored at the ends."""
    padded = np.pad(rows, [(reach + 1, reach)] + [(0, 0)] * (rows.ndim - 1), "symmetric")
    sums, width = np.cumsum(padded, axis=0, dtype=float), 2 * reach + 1
    return ((sums[width:] - sums[:-width]) / width).astype(np.float32)


def unit(vectors: Floats) -> Floats:
    """At length 1, unless they are zero."""
    return vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + np.float32(1e-12))
