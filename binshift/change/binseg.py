"""Off-line binary segmentation (Zdansky, 2006, Section 3.1)."""

import math

import numpy as np

from binshift.change.scan import Scanner
from binshift.change.statistics import Statistic
from binshift.change.tree import NODE, GainTree
from binshift.change.windows import in_windows
from binshift.core.arrays import FRAME_RATE, Floats, Ints

MIN_LENGTH = 13  # d < t < T − d
WINDOW = 11 * 60 * FRAME_RATE  # holds Zdansky's ten-minute records whole


def detect_changes(
    features: Floats,
    statistic: Statistic,
    threshold: float,
    min_length: int = MIN_LENGTH,
    window: int = WINDOW,
) -> Ints:
    """The frames at which a new segment starts, in order."""
    return build_tree(features, statistic, threshold, min_length, window).cut(threshold)


def build_tree(
    features: Floats,
    statistic: Statistic,
    threshold: float,
    min_length: int = MIN_LENGTH,
    window: int = WINDOW,
) -> GainTree:
    """Every split whose gain, like its ancestors', is over the threshold."""

    def split(start: int, end: int) -> np.ndarray:
        return _split_window(features[start:end], statistic, threshold, min_length)

    return GainTree(in_windows(split, len(features), window, min_length), threshold)


def _split_window(
    features: Floats, statistic: Statistic, threshold: float, min_length: int
) -> np.ndarray:
    if len(features) < 2 * min_length:
        return np.empty(0, NODE)
    scanner = Scanner(features, min_length)
    scanner.grow_tails(0, len(features))
    nodes = []
    waiting = [(0, len(features), scanner.grow_heads, math.inf)]
    while waiting:
        start, end, grow_unknown_half, path_gain = waiting.pop()
        if end - start < 2 * min_length:
            continue
        grow_unknown_half(start, end)
        position, ratio = scanner.best_split(start, end)
        gain = statistic(ratio, end - start, scanner.dim)
        if gain > threshold:
            path_gain = min(path_gain, gain)
            nodes.append((position, start, end, gain, path_gain))
            waiting.append((position, end, scanner.grow_heads, path_gain))
            waiting.append((start, position, scanner.grow_tails, path_gain))
    return np.array(nodes, NODE)
