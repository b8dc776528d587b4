"""Embeddings drawn from a two-covariance model, for the clustering tests and benchmark."""

import numpy as np

PSI = np.linspace(8, 2, 30)


def draw_pool(sizes, seed=0, psi=PSI):
    """Shuffled vectors in PLDA's diagonal space, and their speakers."""
    rng = np.random.default_rng(seed)
    speakers = rng.permutation(np.repeat(np.arange(len(sizes)), sizes))
    voices = rng.normal(size=(len(sizes), len(psi))) * np.sqrt(psi)
    noise = rng.standard_normal((len(speakers), len(psi)), np.float32)
    return voices.astype(np.float32)[speakers] + noise, speakers


def same_groups(first, second):
    return len(set(zip(first, second, strict=True))) == len(set(first)) == len(set(second))
