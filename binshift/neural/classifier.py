"""A small network from standardised features to the log-odds of a class."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from binshift.core.arrays import Floats
from binshift.errors import BinshiftError
from binshift.formats.archive import read_ark, write_ark
from binshift.neural import graph, network


@dataclass(frozen=True, eq=False)
class Classifier:
    centre: Floats
    scale: Floats
    layers: list[Floats]

    def __call__(self, features: Floats) -> Floats:
        return network.logits(self.layers, self.standardise(features))[:, 0]

    def on_edges(self, features: Floats, edges: graph.Edges) -> Floats:
        return graph.forward(self.layers, self.standardise(features), edges).output[:, 0]

    def standardise(self, features: Floats) -> Floats:
        if features.shape[1] != len(self.centre):
            raise BinshiftError("a classifier in the model is from another version of binshift")
        return ((features - self.centre) / self.scale).clip(-5, 5)  # no extrapolation


def read_classifier(path: Path) -> Classifier:
    parts = [part for _, part in read_ark(path)] if path.exists() else []
    if len(parts) < 4 or not all(np.isfinite(part).all() for part in parts):
        raise BinshiftError(f"{path}: missing or damaged; stage 9 of the recipe writes it")
    return Classifier(parts[0], parts[1], parts[2:])


def write_classifier(path: Path, classifier: Classifier) -> None:
    layers = {f"layer{number}": layer for number, layer in enumerate(classifier.layers)}
    write_ark(path, {"centre": classifier.centre, "scale": classifier.scale} | layers)
