"""Where in a recording the errors that DER counts lie."""

from collections.abc import Sequence

import numpy as np

from binshift.core.arrays import runs
from binshift.scoring.alignment import TICKS_PER_SECOND, Regions, align
from binshift.scoring.der import count_errors, map_speakers
from binshift.turns import Turn
from binshift.views.comparison import Comparison, ErrorKind


def compare(
    reference: Sequence[Turn],
    system: Sequence[Turn],
    collar: float = 0.0,
    uem: Regions | None = None,
) -> Comparison:
    """Where people talk at once, errors of two kinds can cover the same time."""
    alignment = align(reference, system, collar, uem=uem)
    pairs = map_speakers(alignment)
    truth, output, size = alignment.reference, alignment.system, len(alignment.scored)
    true, found = truth.talking(size), output.talking(size)
    correct = sum(truth.talking(size, row) * output.talking(size, column) for row, column in pairs)
    masks = {
        "miss": true > found,
        "false alarm": found > true,
        "confusion": np.minimum(true, found) > correct,
    }
    errors = []
    for name, percent in zip(masks, count_errors(alignment, pairs).parts, strict=True):
        spans = alignment.cuts[runs(masks[name] & (alignment.scored > 0))] / TICKS_PER_SECOND
        errors.append(ErrorKind(name, percent, [(start, end) for start, end in spans.tolist()]))
    partners = {output.names[column]: truth.names[row] for row, column in pairs}
    return Comparison(reference, partners, errors, collar)
