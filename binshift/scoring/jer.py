"""The Jaccard error rate of the DIHARD challenges, in which every speaker weighs the same."""

import numpy as np

from binshift.core.arrays import Floats
from binshift.scoring.alignment import Alignment
from binshift.scoring.assignment import best_pairs


def jaccard_errors(alignment: Alignment) -> Floats:
    """1 − shared / joint time, for each reference speaker and their best system speaker.

    By its definition JER has no collar and always includes overlap.
    """
    true = alignment.reference.totals(alignment.evaluated)
    found = alignment.system.totals(alignment.evaluated)
    together = alignment.together[true > 0]
    jaccard = together / (true[true > 0, None] + found - together)
    rows, columns = best_pairs(jaccard)
    errors = np.ones(len(jaccard))
    errors[rows] -= jaccard[rows, columns]
    return errors
