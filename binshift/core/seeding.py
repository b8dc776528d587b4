"""Random numbers that depend on what they are for, not on the job or the order of the work."""

import hashlib

import numpy as np


def generator(*names: object) -> np.random.Generator:
    """The same stream for the same names, such as generator("augment", utterance, copy)."""
    digest = hashlib.sha256("\0".join(map(str, names)).encode()).digest()
    return np.random.default_rng(int.from_bytes(digest[:16], "little"))
