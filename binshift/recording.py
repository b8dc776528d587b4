"""A recording as the models see it."""

from dataclasses import dataclass

import numpy as np

from binshift.core.arrays import Floats


@dataclass(frozen=True)
class Recording:
    mfcc: Floats
    samples: np.ndarray | None = None  # kept only for networks, which have features of their own
    duration: float = 0.0  # seconds
