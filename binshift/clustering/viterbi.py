"""The best path through speakers."""

import numpy as np

from binshift.core.arrays import Floats, Ints
from binshift.core.jit import kernel


@kernel
def viterbi(scores: Floats, switch_costs: Floats) -> Ints:
    """The best speaker for each frame, when changing on the way into a frame has a cost."""
    count, speakers = scores.shape
    stayed, leader = np.empty((count, speakers), np.bool_), np.empty(count, np.int64)
    totals, best = np.zeros(speakers), 0
    for t in range(count):
        leader[t], switched = best, totals[best] - switch_costs[t]
        best = 0
        for s in range(speakers):
            stayed[t, s] = totals[s] >= switched
            totals[s] = max(totals[s], switched) + scores[t, s]
            if totals[s] > totals[best]:
                best = s
    path = np.empty(count, np.int64)
    for t in range(count - 1, -1, -1):
        path[t] = best
        if not stayed[t, best]:
            best = leader[t]
    return path
