"""A network with one hidden layer, from a row of features to the log-odds of a class."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from binshift.core.arrays import Floats
from binshift.errors import BinshiftError
from binshift.formats.archive import read_ark, write_ark
from binshift.neural import network

_ENTRIES = ("centre", "scale", "hidden", "output")


@dataclass(frozen=True, eq=False)
class Classifier:
    centre: Floats
    scale: Floats
    layers: list[Floats]

    def __call__(self, features: Floats) -> Floats:
        if features.shape[1] != len(self.centre):
            raise BinshiftError("a classifier in the model is from another version of binshift")
        return network.logits(self.layers, self.standardise(features))[:, 0]

    def standardise(self, features: Floats) -> Floats:
        return ((features - self.centre) / self.scale).clip(-5, 5)  # no extrapolation


def read_classifier(path: Path) -> Classifier:
    parts = [part for _, part in read_ark(path)] if path.exists() else []
    if len(parts) != len(_ENTRIES) or not all(np.isfinite(part).all() for part in parts):
        raise BinshiftError(f"{path}: missing or damaged; stage 9 of the recipe writes it")
    return Classifier(parts[0], parts[1], parts[2:])


def write_classifier(path: Path, classifier: Classifier) -> None:
    parts = (classifier.centre, classifier.scale, *classifier.layers)
    write_ark(path, dict(zip(_ENTRIES, parts, strict=True)))
