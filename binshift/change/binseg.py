"""Off-line binary segmentation (Section 3.1)."""

import math
from itertools import pairwise

import numpy as np

from binshift.arrays import FRAME_RATE, Floats, Ints
from binshift.change.scan import Scanner
from binshift.change.statistics import Statistic
from binshift.change.tree import NODE, GainTree

MIN_LENGTH = 13  # the paper's d < t < T − d
WINDOW = 11 * 60 * FRAME_RATE  # holds the paper's ten-minute records whole
_SEAM = FRAME_RATE  # two windows that put a change this near their seam mean the same change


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
    """Every split whose gain, like its ancestors', is over the threshold.

    When speakers alternate, each split peels off one turn, and one tree's work is quadratic. So
    input longer than `window` is cut into overlapping windows, and each answers for its middle.
    """
    length, margin = len(features), window // 12
    count = 1 if length <= window else math.ceil(length / (window - 2 * margin))
    seams = np.linspace(0, length, count + 1).astype(int).tolist()
    slack = max(min(_SEAM, margin), min_length)
    parts: list[np.ndarray] = []
    for first, last in pairwise(seams):
        start = max(first - margin, 0)
        nodes = _split_window(features[start : last + margin], statistic, threshold, min_length)
        for field in ("position", "start", "end"):
            nodes[field] += start
        nodes = nodes[(first - slack < nodes["position"]) & (nodes["position"] < last + slack)]
        if parts:
            parts[-1], nodes = _drop_twins(parts[-1], nodes, slack)
        parts.append(nodes)
    return GainTree(np.sort(np.concatenate(parts), order="position"), threshold)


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


def _drop_twins(left: np.ndarray, right: np.ndarray, slack: int) -> tuple[np.ndarray, np.ndarray]:
    """Of a change that both windows found, keep the copy that outlives the other as K rises."""
    twins = abs(left["position"][:, None] - right["position"]) < slack
    left_wins = left["path_gain"][:, None] >= right["path_gain"]
    return left[~(twins & ~left_wins).any(axis=1)], right[~(twins & left_wins).any(axis=0)]
