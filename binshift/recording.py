"""A recording as the models see it."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from binshift.core.arrays import Floats


@dataclass(frozen=True)
class Recording:
    mfcc: Floats  # float32; `HalfPrecision` if there are hours of it
    samples: np.ndarray | None = None  # kept only for networks, which have features of their own
    duration: float = 0.0  # seconds


class HalfPrecision(np.ndarray):
    """Features stored as float16, which indexing gives back as a plain float32 array.

    Rounding moves a log energy by about 0.1 dB at most.
    """

    def __getitem__(self, key: Any) -> Any:
        return self.view(np.ndarray)[key].astype(np.float32)
