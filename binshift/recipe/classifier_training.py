"""Trains the judge on the very boundaries that pruning and the stream ask it about."""

from collections.abc import Callable, Sequence

import numpy as np

from binshift.change.boundary_features import BoundaryFeatures, first_guess
from binshift.change.classifier import ChangeClassifier
from binshift.change.features import change_times
from binshift.change.refine import listen, prune
from binshift.core.arrays import Floats, Ints, Mask
from binshift.errors import BinshiftError
from binshift.model import Model
from binshift.recipe.refining import Labelled
from binshift.scoring.changes import link_changes
from binshift.streaming.tracker import TurnTracker
from binshift.training.change_classifier import train_classifier
from binshift.training.detector import DetectorTraining

Examples = list[tuple[Floats, Mask]]  # batches of cues, and whether each row is a change
Rule = Callable[[Floats], Floats]

_LIVE_TOLERANCE = 0.6  # seconds; the stream can't take a change back for a better one


def learn_classifier(
    recordings: Sequence[Labelled], model: Model, settings: DetectorTraining
) -> ChangeClassifier:
    """A first judge learns from a rough pruning; the second from what the first one meets."""
    heard = [(cues, one.changes) for one in recordings if (cues := listen(one.mfcc, model))]
    examples = [batch for one in heard for batch in _pruning_examples(*one, first_guess)]
    if not any(is_change.any() for _, is_change in examples):
        raise BinshiftError("the dev recordings hold no speaker change to learn from")
    first = _fit(examples, settings)
    examples += [batch for one in heard for batch in _pruning_examples(*one, first)]
    for recording in recordings:
        tracker = _NotingTracker(model, first, recording.changes)
        tracker.push(recording.mfcc)
        examples += tracker.examples
    return _fit(examples, settings)


def _fit(examples: Examples, settings: DetectorTraining) -> ChangeClassifier:
    cues, is_change = map(np.concatenate, zip(*examples, strict=True))
    return train_classifier(cues, is_change.astype(np.float32), settings)


def _pruning_examples(cues: BoundaryFeatures, reference: Floats, judge: Rule) -> Examples:
    examples = []

    def weigh(edges: Ints, chosen: Ints) -> Floats:
        # Of several boundaries near a true change, only the one that scoring links is right.
        linked = (
            1 + link_changes(reference, change_times(cues.speech.change_frames(edges[1:-1])))[1]
        )
        examples.append((cues.at(edges, chosen), np.isin(chosen, linked)))
        return judge(examples[-1][0])

    prune(cues.speech, weigh)
    return examples


class _NotingTracker(TurnTracker):
    def __init__(self, model: Model, judge: Rule, reference: Floats) -> None:
        super().__init__(model, judge, threshold=0.5)
        self._reference = reference
        self.examples: Examples = []

    def _weigh(self, cues: BoundaryFeatures, start: int, positions: Ints) -> Floats:
        last, *times = change_times(
            np.append(self._speaker_from, cues.speech.change_frames(positions))
        )
        is_new = [1 in link_changes(self._reference, [last, t], _LIVE_TOLERANCE)[1] for t in times]
        self.examples.append((cues.live(start, positions), np.array(is_new)))
        return self._judge(self.examples[-1][0])
