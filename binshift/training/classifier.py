"""Trains a classifier on rows of features with known answers."""

from collections import deque

import numpy as np

from binshift.core.arrays import Floats
from binshift.neural.classifier import Classifier
from binshift.training.detector import Batch, DetectorTraining, train_detector


def train_classifier(
    features: Floats,
    targets: Floats,
    settings: DetectorTraining,
    rng: np.random.Generator,
    members: int = 1,
) -> Classifier:
    """The mean log-odds of `members` networks, which side by side are one wider network."""
    untrained = Classifier(features.mean(axis=0), features.std(axis=0) + 1e-3, [])
    order = rng.permutation(len(features))
    inputs, answers = untrained.standardise(features[order]), targets[order, None]

    def train() -> list[Floats]:
        updates = train_detector(lambda r: Batch(inputs[r], answers[r]), len(order), settings, rng)
        return deque(updates, maxlen=1)[0][1]

    hidden, outputs = zip(*(train() for _ in range(members)), strict=True)
    output = np.vstack([*(layer[:-1] for layer in outputs), sum(layer[-1] for layer in outputs)])
    return Classifier(untrained.centre, untrained.scale, [np.hstack(hidden), output / members])
