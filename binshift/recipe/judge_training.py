"""Trains the refined detector's judge on the very boundaries that pruning asks it about."""

from collections.abc import Callable, Sequence

import numpy as np

from binshift.arrays import Floats, Ints
from binshift.change.cues import Cues, first_guess
from binshift.change.features import change_times
from binshift.change.judge import Judge, train_judge
from binshift.change.refine import prune
from binshift.errors import BinshiftError
from binshift.scoring.changes import link_changes
from binshift.speech.training import DetectorTraining

Examples = list[tuple[Floats, Floats]]  # batches of cues, and whether each row is a change


def learn_judge(recordings: Sequence[tuple[Cues, Floats]], settings: DetectorTraining) -> Judge:
    """A first judge learns from a rough pruning; the second from that judge's pruning too."""
    examples = _collect(recordings, first_guess)
    if not any(is_change.any() for _, is_change in examples):
        raise BinshiftError("the dev recordings hold no speaker change to learn from")
    examples += _collect(recordings, _fit(examples, settings))
    return _fit(examples, settings)


def _fit(examples: Examples, settings: DetectorTraining) -> Judge:
    cues, is_change = map(np.concatenate, zip(*examples, strict=True))
    return train_judge(cues, is_change, settings)


def _collect(
    recordings: Sequence[tuple[Cues, Floats]], judge: Callable[[Floats], Floats]
) -> Examples:
    examples = []

    def prune_and_note(cues: Cues, reference: Floats) -> None:
        def weigh(edges: Ints, chosen: Ints) -> Floats:
            # Of several boundaries near a true change, only the one that scoring links is right.
            times = change_times(cues.speech.change_frames(edges[1:-1]))
            linked = 1 + link_changes(reference, times)[1]
            examples.append((cues.at(edges, chosen), np.isin(chosen, linked).astype(np.float32)))
            return judge(examples[-1][0])

        prune(cues.speech, weigh)

    for recording in recordings:
        prune_and_note(*recording)
    return examples
