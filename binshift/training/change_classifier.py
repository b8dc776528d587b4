"""Trains the change classifier on boundaries with known labels."""

from collections import deque

from binshift.change.classifier import ChangeClassifier
from binshift.core.arrays import Floats
from binshift.core.seeding import generator
from binshift.training.detector import Batch, DetectorTraining, train_detector


def train_classifier(
    features: Floats, is_change: Floats, settings: DetectorTraining
) -> ChangeClassifier:
    rng = generator("change classifier")
    centre, scale = features.mean(axis=0), features.std(axis=0) + 1e-3
    order = rng.permutation(len(features))
    inputs, targets = (features[order] - centre) / scale, is_change[order, None]
    updates = train_detector(lambda r: Batch(inputs[r], targets[r]), len(features), settings, rng)
    return ChangeClassifier(centre, scale, deque(updates, maxlen=1)[0][1])
