"""Muon (Jordan et al., 2024): momentum, with all the directions of an update made equally long.

On networks this small it needs far fewer updates than Adam, and no normalising layers.
"""

from collections.abc import Sequence

import numpy as np

from binshift.core.arrays import Floats

_MOMENTUM = 0.9
_WARM_UP = 0.03  # of all the updates


class Optimiser:
    """Changes the layers in place. The rate rises, then falls in a line to zero."""

    def __init__(self, layers: Sequence[Floats], updates: int, rate: float, decay: float) -> None:
        self._layers, self._updates, self._rate, self._decay = layers, updates, rate, decay
        self._momenta = [np.zeros_like(layer) for layer in layers]
        self._steps = 0

    @property
    def done(self) -> float:
        return self._steps / self._updates

    def step(self, gradients: Sequence[Floats]) -> None:
        self._steps += 1
        rate = self._rate * min(self.done / _WARM_UP, 1 - self.done)
        for layer, gradient, momentum in zip(self._layers, gradients, self._momenta, strict=True):
            momentum *= _MOMENTUM
            momentum += gradient
            layer *= 1 - rate * self._decay
            layer -= rate * _orthogonalise(gradient + _MOMENTUM * momentum)


def _orthogonalise(matrix: Floats) -> Floats:
    """Newton-Schulz steps, which bring every singular value near 1."""
    if matrix.shape[0] > matrix.shape[1]:
        return _orthogonalise(matrix.T).T
    x = matrix / (np.linalg.norm(matrix) + np.float32(1e-12))
    for _ in range(4):
        square = x @ x.T
        x = 3.4445 * x + (2.0315 * square @ square - 4.775 * square) @ x
    return x
