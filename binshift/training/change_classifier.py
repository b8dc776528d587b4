"""Trains the change classifier on boundaries with known labels."""

from __future__ import annotations

from collections import deque

from binshift.change.classifier import (
    ChangeClassifier,
)
from binshift.core.arrays import Floats
from binshift.core.seeding import generator
from binshift.training.detector import Batch, DetectorTraining, train_detector


def train_classifier(
    cues: Floats, is_change: Floats, settings: DetectorTraining
) -> ChangeClassifier:
    rng = generator("judge")
    centre, scale, order = cues.mean(axis=0), cues.std(axis=0) + 1e-3, rng.permutation(len(cues))
    inputs, targets = (cues[order] - centre) / scale, is_change[order, None]
    updates = train_detector(lambda r: Batch(inputs[r], targets[r]), len(cues), settings, rng)
    return ChangeClassifier(centre, scale, deque(updates, maxlen=1)[0][1])
