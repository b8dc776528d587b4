"""The gain tree: built once at a low threshold, cut at any higher one (Zdansky, 2006, 3.2)."""

from dataclasses import dataclass

import numpy as np

from binshift.core.arrays import Floats, Ints
from binshift.errors import BinshiftError

_FIELDS = [
    ("position", np.int64),
    ("start", np.int64),  # start and end bound the interval that the node splits
    ("end", np.int64),
    ("gain", np.float64),
    ("path_gain", np.float64),  # the least gain from the root down: it lives while K is less
]
NODE = np.dtype(_FIELDS)


@dataclass(frozen=True)
class GainTree:
    nodes: np.ndarray  # of NODE, in order of position
    threshold: float  # the K that it was built with

    def cut(self, threshold: float) -> Ints:
        """The changes that a fresh run at this threshold finds."""
        if threshold < self.threshold:
            raise BinshiftError(
                f"a tree built at K = {self.threshold:g} can't be cut at K = {threshold:g}; "
                "build it again with a lower threshold"
            )
        return self.nodes["position"][self.nodes["path_gain"] > threshold]

    def to_matrix(self) -> Floats:
        """A row a node, below a first row that is filled with the threshold."""
        return np.array([(self.threshold,) * len(_FIELDS), *self.nodes.tolist()], np.float64)

    @classmethod
    def from_matrix(cls, matrix: Floats) -> GainTree:
        return cls(np.array([tuple(row) for row in matrix[1:]], NODE), float(matrix[0, 0]))
