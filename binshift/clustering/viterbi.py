"""The best path through speakers."""

import numpy as np

from binshift.core.arrays import Floats, Ints, Mask
from binshift.core.jit import kernel


def viterbi(scores: Floats, switch_costs: Floats) -> Ints:
    """The best speaker for each frame, when changing on the way into a frame has a cost."""
    scores, switch_costs = (np.ascontiguousarray(x, float) for x in (scores, switch_costs))
    path = np.empty(len(scores), np.int64)
    _decode(scores, switch_costs, np.zeros(scores.shape[1]), np.empty(scores.shape, bool), path)
    return path


@kernel
def _decode(scores: Floats, switch_costs: Floats, totals: Floats, stayed: Mask, path: Ints) -> None:
    """On the way forward, path[t] holds the speaker who leads before frame t."""
    best = 0
    for t in range(len(scores)):
        path[t], switched = best, totals[best] - switch_costs[t]
        best = 0
        for s in range(len(totals)):
            stayed[t, s] = totals[s] >= switched
            totals[s] = (totals[s] if stayed[t, s] else switched) + scores[t, s]
            if totals[s] > totals[best]:
                best = s
    for t in range(len(scores) - 1, -1, -1):
        path[t], best = best, (best if stayed[t, best] else path[t])
