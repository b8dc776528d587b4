"""Trains the change classifier on the very boundaries that pruning and the stream ask it about."""

from collections.abc import Callable, Sequence

import numpy as np

from binshift.api.changes import change_front_end
from binshift.change.boundary_features import BoundaryFeatures, first_guess
from binshift.change.features import change_times
from binshift.change.refine import prune
from binshift.core.arrays import Floats, Ints, Mask
from binshift.errors import BinshiftError
from binshift.features.bandwidth import is_narrow
from binshift.model import Model
from binshift.neural.classifier import Classifier
from binshift.recipe.refining import Labelled
from binshift.recipe.streaming import PACE
from binshift.scoring.changes import link_changes
from binshift.streaming.changes import LiveChanges
from binshift.streaming.subsegmenter import Subsegmenter
from binshift.training.classifier import train_change_classifier
from binshift.training.detector import DetectorTraining

Examples = list[tuple[Floats, Mask]]  # batches of features, and whether each row is a change
Classify = Callable[[Floats], Floats]

_LIVE_TOLERANCE = 0.6  # seconds; the stream can't take a change back for a better one


def learn_classifier(
    recordings: Sequence[Labelled], model: Model, settings: DetectorTraining, live_share: float
) -> Classifier:
    """A first classifier learns from a rough pruning. The second also learns from what the first
    meets in pruning, and in a stream of the first `live_share` of each recording."""
    front = change_front_end(model)
    measured = [(found, one.changes) for one in recordings if (found := front.features(one.mfcc))]
    examples = [batch for one in measured for batch in _pruning_examples(*one, first_guess)]
    if not any(is_change.any() for _, is_change in examples):
        raise BinshiftError("the dev recordings hold no speaker change to learn from")
    first = _fit(examples, settings)
    examples += [batch for one in measured for batch in _pruning_examples(*one, first)]
    for one in recordings:
        mfcc = one.mfcc[: round(live_share * len(one.mfcc))]
        examples += _live_examples(mfcc, one.changes, model, first)
    return _fit(examples, settings)


def _fit(examples: Examples, settings: DetectorTraining) -> Classifier:
    features, is_change = map(np.concatenate, zip(*examples, strict=True))
    return train_change_classifier(features, is_change.astype(np.float32), settings)


def _pruning_examples(
    features: BoundaryFeatures, reference: Floats, classify: Classify
) -> Examples:
    examples = []

    def score_edges(edges: Ints, chosen: Ints) -> Floats:
        # Of several boundaries near a true change, only the one that scoring links is right.
        times = change_times(features.speech.change_frames(edges[1:-1]))
        linked = 1 + link_changes(reference, times)[1]
        examples.append((features.at(edges, chosen), np.isin(chosen, linked)))
        return classify(examples[-1][0])

    prune(features.speech, score_edges)
    return examples


def _live_examples(mfcc: Floats, reference: Floats, model: Model, classify: Classify) -> Examples:
    narrow = is_narrow(mfcc, model.settings.mfcc)
    subsegmenter, changes = Subsegmenter(model, PACE), _RecordedChanges(classify, reference)
    for start in range(0, len(mfcc) - PACE.tick, PACE.tick):
        recent = subsegmenter.push(mfcc[start : start + PACE.tick], narrow, last=False)
        changes.push(subsegmenter.speech, recent, model.speaker_model(narrow).backend, narrow)
    return changes.examples


class _RecordedChanges(LiveChanges):
    def __init__(self, classify: Classify, reference: Floats) -> None:
        super().__init__(classify)
        self._reference = reference
        self.examples: Examples = []

    def _classify(self, features: BoundaryFeatures, left: int, positions: Ints) -> Floats:
        frames = np.append(self._last_change, features.speech.change_frames(positions))
        last, *times = change_times(frames)
        is_new = [1 in link_changes(self._reference, [last, t], _LIVE_TOLERANCE)[1] for t in times]
        self.examples.append((features.live(left, positions), np.array(is_new)))
        return self._classifier(self.examples[-1][0])
