"""Long input in bounded, overlapping windows.

When speakers alternate, each split peels off one turn, and the work on one tree is quadratic.
"""

import math
from collections.abc import Callable
from itertools import pairwise

import numpy as np

from binshift.core.arrays import FRAME_RATE

_SEAM = FRAME_RATE  # changes of two windows that lie this close are the same change


def in_windows(
    find_nodes: Callable[[int, int], np.ndarray], length: int, window: int, min_length: int
) -> np.ndarray:
    """Each window answers for its middle. `find_nodes(start, end)` counts frames from `start`."""
    if length <= window:
        return _in_order(find_nodes(0, length))
    margin = window // 12
    count = math.ceil(length / (window - 2 * margin))
    slack = max(min(_SEAM, margin), min_length)
    parts: list[np.ndarray] = []
    for first, last in pairwise(np.linspace(0, length, count + 1).astype(int).tolist()):
        start = max(first - margin, 0)
        nodes = find_nodes(start, last + margin)
        for field in ("position", "start", "end"):
            nodes[field] += start
        nodes = nodes[(first - slack < nodes["position"]) & (nodes["position"] < last + slack)]
        if parts:
            parts[-1], nodes = _drop_twins(parts[-1], nodes, slack)
        parts.append(nodes)
    return _in_order(np.concatenate(parts))


def _in_order(nodes: np.ndarray) -> np.ndarray:
    return nodes[nodes["position"].argsort()]


def _drop_twins(left: np.ndarray, right: np.ndarray, slack: int) -> tuple[np.ndarray, np.ndarray]:
    """Of a change that both windows found, keep the copy that outlives the other as K rises."""
    twins = abs(left["position"][:, None] - right["position"]) < slack
    left_wins = left["path_gain"][:, None] >= right["path_gain"]
    return left[~(twins & ~left_wins).any(axis=1)], right[~(twins & left_wins).any(axis=0)]
