"""Trains binary classifiers on rows of features: the count model and the change classifier."""

from collections import deque
from dataclasses import replace

import numpy as np

from binshift.core.arrays import Floats
from binshift.core.seeding import generator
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
    scaler = _scaler(features)
    order = rng.permutation(len(features))
    rows = scaler.standardise(features[order]), targets[order]
    hidden, outputs = zip(*(_layers(*rows, settings, rng) for _ in range(members)), strict=True)
    output = np.vstack([*(layer[:-1] for layer in outputs), sum(layer[-1] for layer in outputs)])
    return replace(scaler, layers=[np.hstack(hidden), output / members])


def train_change_classifier(
    features: Floats, is_change: Floats, settings: DetectorTraining
) -> Classifier:
    """One network, whose inputs are not clipped in training."""
    scaler, rng = _scaler(features), generator("change classifier")
    order = rng.permutation(len(features))
    inputs = (features[order] - scaler.centre) / scaler.scale
    return replace(scaler, layers=_layers(inputs, is_change[order], settings, rng))


def _scaler(features: Floats) -> Classifier:
    return Classifier(features.mean(axis=0), features.std(axis=0) + 1e-3, [])


def _layers(
    inputs: Floats, targets: Floats, settings: DetectorTraining, rng: np.random.Generator
) -> list[Floats]:
    updates = train_detector(
        lambda rows: Batch(inputs[rows], targets[rows, None]), len(inputs), settings, rng
    )
    return deque(updates, maxlen=1)[0][1]
