"""How likely each turn is to have the right speaker: logistic regression on a few features."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np

from binshift.core.arrays import Floats, Spans
from binshift.diarization.confidence_features import NUM_FEATURES, turn_features
from binshift.diarization.subsegments import Subsegments
from binshift.embedding.storage import read_entries
from binshift.errors import BinshiftError
from binshift.formats.archive import write_ark
from binshift.neural.network import sigmoid
from binshift.turns import Turn

FILE_NAME = "confidence.ark"


@dataclass(frozen=True, eq=False)
class ConfidenceModel:
    low: Floats  # each feature is clipped to the range that training saw
    high: Floats
    weights: Floats  # the last is the bias

    def __call__(self, features: Floats) -> Floats:
        return sigmoid(features.clip(self.low, self.high) @ self.weights[:-1] + self.weights[-1])


def turn_confidences(
    subsegments: Subsegments, spans: Spans, turns: Sequence[Turn], model: ConfidenceModel
) -> Floats:
    """For each turn, the expected share of its speech that is not speaker confusion."""
    return model(turn_features(subsegments, spans, turns)) if turns else np.zeros(0)


def read_confidence_model(*folders: Path) -> ConfidenceModel:
    """From the first folder that has one."""
    paths = [folder / FILE_NAME for folder in folders]
    path = next((path for path in paths if path.exists()), paths[-1])
    low, high, weights = read_entries(path, "low", "high", "weights")
    if not low.shape == high.shape == weights[1:].shape == (NUM_FEATURES,):
        raise BinshiftError(f"{path}: is from another version of binshift")
    return ConfidenceModel(low, high, weights)


def write_confidence_model(folder: Path, model: ConfidenceModel) -> None:
    write_ark(folder / FILE_NAME, asdict(model))
