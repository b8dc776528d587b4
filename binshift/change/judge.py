"""A small network that weighs a boundary's cues into the log-odds of a speaker change."""

from __future__ import annotations

from collections import deque
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from binshift.arrays import Floats
from binshift.errors import BinshiftError
from binshift.formats.archive import read_ark, write_ark
from binshift.neural import network
from binshift.seeding import generator
from binshift.speech.training import Batch, DetectorTraining, train_detector

FILE_NAME = "change_judge.ark"


@dataclass(frozen=True, eq=False)
class Judge:
    centre: Floats
    scale: Floats
    layers: list[Floats]

    def __call__(self, cues: Floats) -> Floats:
        if cues.shape[1] != len(self.centre):
            raise BinshiftError(f"the model's {FILE_NAME} is from another version of binshift")
        standard = ((cues - self.centre) / self.scale).clip(-5, 5)  # it never guesses far afield
        return network.logits(self.layers, standard)[:, 0]


def train_judge(cues: Floats, is_change: Floats, settings: DetectorTraining) -> Judge:
    rng = generator("judge")
    centre, scale, order = cues.mean(axis=0), cues.std(axis=0) + 1e-3, rng.permutation(len(cues))
    inputs, targets = (cues[order] - centre) / scale, is_change[order, None]
    updates = train_detector(lambda r: Batch(inputs[r], targets[r]), len(cues), settings, rng)
    return Judge(centre, scale, deque(updates, maxlen=1)[0][1])


def read_judge(folder: Path) -> Judge:
    path = folder / FILE_NAME
    parts = [part for _, part in read_ark(path)] if path.exists() else []
    if len(parts) != 4 or not all(np.isfinite(part).all() for part in parts):
        raise BinshiftError(f"{path}: missing or damaged; stage 9 of the recipe writes it")
    return Judge(parts[0], parts[1], parts[2:])


def write_judge(folder: Path, judge: Judge) -> None:
    names = ("centre", "scale", "hidden", "output")
    parts = (judge.centre, judge.scale, *judge.layers)
    write_ark(folder / FILE_NAME, dict(zip(names, parts, strict=True)))
