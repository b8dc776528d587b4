"""Whether two clusters follow each other as two people do, or as two parts of one person's speech.

People take over at a pause, or with a change that the turn detector hears. One person's clusters
meet wherever that person's pieces do, which is mostly in the middle of a phrase.
"""

import numpy as np

from binshift.core.arrays import Floats, Ints

# A junction of two pieces is smooth, doubtful or abrupt, by these log-odds of a change, or a pause.
_EDGES, _PAUSE = (-2.5, -1.0), 3
# How often each kind occurs on dev, within a speaker and between two.
_WITHIN, _BETWEEN = np.array([[0.59, 0.25, 0.07, 0.09], [0.09, 0.17, 0.26, 0.48]])
_HABIT = 10  # junctions that `_WITHIN` is worth beside the recording's own
_FEW = 6  # junctions at which the evidence counts half
_MOST = 0.7  # it settles doubtful cases, and never overrules the voices


def exchange_evidence(joined: Floats, changing: Floats, labels: Ints) -> Floats:
    """(clusters, clusters): the mean log-likelihood ratio of their junctions, for one person.

    A mean, not a sum: in an hour, the pieces that went to the wrong speaker would prove anything.
    """
    kinds = np.where(joined < 0.5, _PAUSE, np.digitize(changing, _EDGES))[1:]
    counts = np.zeros((labels.max() + 1, labels.max() + 1, len(_WITHIN)))
    np.add.at(counts, (labels[:-1], labels[1:], kinds), 1)
    within = np.trace(counts) + _HABIT * _WITHIN  # some people pause in every sentence
    counts = counts + counts.swapaxes(0, 1)
    evidence = counts @ np.log(within / within.sum() / _BETWEEN) / (counts.sum(axis=2) + _FEW)
    return evidence.clip(-_MOST, _MOST)
