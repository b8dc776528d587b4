"""The change classifier: a small network from a boundary's features to the log-odds of a change."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from binshift.core.arrays import Floats
from binshift.errors import BinshiftError
from binshift.formats.archive import read_ark, write_ark
from binshift.neural import network

FILE_NAME = "change_judge.ark"


@dataclass(frozen=True, eq=False)
class ChangeClassifier:
    centre: Floats
    scale: Floats
    layers: list[Floats]

    def __call__(self, features: Floats) -> Floats:
        if features.shape[1] != len(self.centre):
            raise BinshiftError(f"the model's {FILE_NAME} is from another version of binshift")
        standard = ((features - self.centre) / self.scale).clip(-5, 5)  # no extrapolation
        return network.logits(self.layers, standard)[:, 0]


def read_classifier(folder: Path) -> ChangeClassifier:
    path = folder / FILE_NAME
    parts = [part for _, part in read_ark(path)] if path.exists() else []
    if len(parts) != 4 or not all(np.isfinite(part).all() for part in parts):
        raise BinshiftError(f"{path}: missing or damaged; stage 9 of the recipe writes it")
    return ChangeClassifier(parts[0], parts[1], parts[2:])


def write_classifier(folder: Path, classifier: ChangeClassifier) -> None:
    names = ("centre", "scale", "hidden", "output")
    parts = (classifier.centre, classifier.scale, *classifier.layers)
    write_ark(folder / FILE_NAME, dict(zip(names, parts, strict=True)))
