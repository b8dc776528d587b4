"""What the recipe fits for speaker verification, and its file in a model."""

from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from binshift.core.arrays import Floats
from binshift.embedding.backend import Backend
from binshift.embedding.storage import read_entries
from binshift.errors import BinshiftError
from binshift.formats.archive import write_ark
from binshift.speakers.verification import Verifier

CALIBRATION = "calibration.ark"


class Calibration(NamedTuple):
    wide_wccn: Floats  # applied after the backend's projection
    narrow_wccn: Floats
    weights: Floats
    plain_weights: Floats  # for cosines without WCCN

    def verifier(self, wide: Backend, narrow: Backend) -> Verifier:
        if (len(self.wide_wccn), len(self.narrow_wccn)) != (
            len(wide.projection),
            len(narrow.projection),
        ):
            raise BinshiftError(f"{CALIBRATION}: was fitted for another model")
        return Verifier(
            replace(wide, projection=self.wide_wccn @ wide.projection),
            replace(narrow, projection=self.narrow_wccn @ narrow.projection),
            self.weights,
        )


def read_calibration(folder: Path) -> Calibration:
    return Calibration(*read_entries(folder / CALIBRATION, *Calibration._fields))


def write_calibration(folder: Path, calibration: Calibration) -> None:
    entries = {name: array.astype(np.float32) for name, array in calibration._asdict().items()}
    write_ark(folder / CALIBRATION, entries)
