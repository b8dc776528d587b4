"""The PLDA log-likelihood ratio (LLR) of one speaker against two, for two groups of vectors.

In each dimension of PLDA's diagonal space a speaker is drawn from N(0, psi), and the mean of a
group from N(speaker, v). With total weight w, v = 1/w + the inter-session variance: more vectors
average out their own noise, but not what their session shares. For means a and b,

    LLR = log N([a, b]; 0, [[psi + v_a, psi], [psi, psi + v_b]])
          - log N(a; 0, psi + v_a) - log N(b; 0, psi + v_b),

summed over the dimensions (Ioffe, 2006; Brümmer and de Villiers, 2010).
"""

from typing import Any

import numpy as np

from binshift.core.arrays import Floats, Ints
from binshift.core.jit import kernel


@kernel
def llr_terms(psi: Any, v_a: Any, v_b: Any) -> tuple[Any, Any, Any, Any]:
    """p, q_a, q_b and r of LLR = p a b - (q_a a^2 + q_b b^2 - log r) / 2. Numbers or arrays."""
    total_a, total_b = psi + v_a, psi + v_b
    determinant = psi * (v_a + v_b) + v_a * v_b
    shared = psi / (determinant * total_a * total_b)
    totals = total_a * total_b
    return shared * totals, shared * psi * total_b, shared * psi * total_a, totals / determinant


def mean_variances(weights: Floats | Ints, session_variance: float = 0.0) -> Floats:
    """v for groups of these total weights; a vector of weight w has variance 1/w."""
    return 1 / np.asarray(weights, float) + session_variance


@kernel
def llr(a: Floats, v_a: float, b: Floats, v_b: float, psi: Floats) -> float:
    """Of two means and their variances."""
    total = 0.0
    for start in range(0, len(psi), 32):  # one logarithm for many dimensions, short of overflow
        product = 1.0
        for d in range(start, min(start + 32, len(psi))):
            p, q_a, q_b, r = llr_terms(psi[d], v_a, v_b)
            total += 2 * p * a[d] * b[d] - q_a * a[d] * a[d] - q_b * b[d] * b[d]
            product *= r
        total += np.log(product)
    return total / 2


@kernel
def pair_llrs(means: Floats, variances: Floats, a: Ints, b: Ints, psi: Floats) -> Floats:
    """Of the groups a[i] and b[i], for each i."""
    ratios = np.empty(len(a))
    for i in range(len(a)):
        ratios[i] = llr(means[a[i]], variances[a[i]], means[b[i]], variances[b[i]], psi)
    return ratios


@kernel
def spherical_llrs(products: Floats, variances: Floats, psi: float, dimension: float) -> Floats:
    """Of all pairs, from the means' dot products, where all dimensions have the same psi.

    `psi` and `variances` are sums over the dimensions, of which there are in effect `dimension`.
    """
    ratios = np.empty(products.shape)
    for a in range(len(products)):
        for b in range(a + 1):
            p, q_a, q_b, r = llr_terms(psi, variances[a], variances[b])
            own = q_a * products[a, a] + q_b * products[b, b] - np.log(r)
            ratios[a, b] = ratios[b, a] = dimension * (p * products[a, b] - own / 2)
    return ratios
