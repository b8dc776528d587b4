"""VBx: a Bayesian HMM over a sequence of embeddings (Landini, Profant, Diez and Burget, 2022)."""

import numpy as np

from binshift.clustering.labels import renumber
from binshift.core.arrays import Floats, Ints
from binshift.core.jit import kernel

_ITERATIONS = 20


def vbx(x: Floats, phi: Floats, labels: Ints, f_a: float, f_b: float, loop: float) -> Ints:
    """x has covariance I within a speaker and diag(phi) between. Unneeded speakers die out."""
    gamma: Floats = np.eye(labels.max() + 1)[labels]
    pi, rho = np.full(gamma.shape[1], 1 / gamma.shape[1]), x * np.sqrt(phi)
    for _ in range(_ITERATIONS):
        covariances = 1 / (1 + f_a / f_b * gamma.sum(axis=0)[:, None] * phi)  # Eq. 17
        alpha = f_a / f_b * covariances * (gamma.T @ rho)  # Eq. 16
        scores = f_a * (rho @ alpha.T - (covariances + alpha**2) @ phi / 2)  # Eq. 23
        likelihoods = np.exp((scores - scores.max(axis=1, keepdims=True)).clip(-100))
        gamma, entries = forward_backward(likelihoods, pi, loop)
        pi = entries / entries.sum()  # Eq. 24
    return renumber(gamma.argmax(axis=1))


@kernel
def forward_backward(likelihoods: Floats, pi: Floats, loop: float) -> tuple[Floats, Floats]:
    """Each step's posterior, and how often each speaker is expected to be drawn from pi.

    A step keeps its speaker with probability `loop`, and otherwise draws one from pi (Eq. 1).
    """
    forward, totals = np.empty_like(likelihoods), np.empty(len(likelihoods))
    predicted = pi.copy()
    for t in range(len(likelihoods)):
        totals[t] = (predicted * likelihoods[t]).sum()
        forward[t] = predicted * likelihoods[t] / totals[t]
        predicted = loop * forward[t] + (1 - loop) * pi
    backward, entries = np.ones(len(pi)), np.zeros(len(pi))
    for t in range(len(likelihoods) - 1, -1, -1):
        forward[t] *= backward
        onward = likelihoods[t] * backward / totals[t]
        entries += (1 - loop if t else 1.0) * pi * onward
        backward = loop * onward + (1 - loop) * (pi * onward).sum()
    return forward, entries
