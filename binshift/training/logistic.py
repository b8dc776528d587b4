"""Logistic regression with a ridge, by Newton's method."""

import numpy as np

from binshift.core.arrays import Floats
from binshift.neural.network import sigmoid

_STEPS = 20


def fit_logistic(inputs: Floats, successes: Floats, failures: Floats, ridge: Floats) -> Floats:
    """A row stands for so many trials of each outcome. `ridge` has a precision for each weight."""
    trials, weights = successes + failures, np.zeros(inputs.shape[1])
    for _ in range(_STEPS):
        p = sigmoid(inputs @ weights)
        gradient = inputs.T @ (trials * p - successes) + ridge * weights
        hessian = inputs.T * (trials * p * (1 - p)) @ inputs + np.diag(ridge)
        weights -= np.linalg.solve(hessian, gradient)
    return weights
