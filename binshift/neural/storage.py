"""A network as a Kaldi archive: a matrix for each layer, in order."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from binshift.core.arrays import Floats
from binshift.errors import BinshiftError
from binshift.formats.archive import read_model_ark, write_ark


def read_layers(path: Path) -> list[Floats]:
    layers = read_model_ark(path)
    if list(layers) != _names(len(layers)) or not all(
        np.isfinite(x).all() for x in layers.values()
    ):
        raise BinshiftError(f"{path}: not a whole network")
    return list(layers.values())


def write_layers(path: Path, layers: Sequence[Floats]) -> None:
    write_ark(path, dict(zip(_names(len(layers)), layers, strict=True)))


def _names(count: int) -> list[str]:
    """The last has a name of its own, so that an archive cut between two layers shows it."""
    return [*(f"layer{number}" for number in range(count - 1)), "output"]
