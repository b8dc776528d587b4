"""Rooms, microphones and distortions applied to filterbank spectra, with a row every 20 ms.

They are rougher than those on samples, but cheap enough to be drawn anew for every batch.
"""

import numpy as np

from binshift.core.arrays import Floats
from binshift.core.jit import kernel
from binshift.features.mfcc import dct_matrix

_ROW_SECONDS = 0.02
_RIPPLES = 8  # in a microphone's response


def random_colours(count: int, filters: int, spread: float, rng: np.random.Generator) -> Floats:
    """(count, filters): smooth responses, in log energy."""
    shapes = dct_matrix(filters, _RIPPLES + 1)[:, 1:] * np.sqrt(
        filters / np.arange(1, _RIPPLES + 1)
    )
    return (spread * rng.standard_normal((count, _RIPPLES)) @ shapes.T).astype(np.float32)


def add_echo(powers: Floats, rng: np.random.Generator) -> Floats:
    """Each of (sounds, rows, filters) in a room of its own."""
    decay_seconds = rng.uniform(0.2, 0.9, len(powers))
    decays, gains = (
        10 ** (-6 * _ROW_SECONDS / decay_seconds),
        10 ** rng.uniform(-1, 0.3, len(powers)),
    )
    echoing = powers.copy()
    _echo(echoing, decays.astype(np.float32), gains.astype(np.float32))
    return echoing


def perturb(spectra: Floats, rows: int, rng: np.random.Generator) -> Floats:
    """Log spectra from anywhere in a sound: faster or slower, maybe backwards, higher or lower."""
    pace = 2 ** rng.uniform(-1, 1) * rng.choice([1, 1, 1, -1])
    times = (rng.integers(len(spectra)) + pace * np.arange(rows)).astype(int) % len(spectra)
    filters = np.arange(spectra.shape[1])
    moved = (filters * 2 ** rng.normal(0, 0.2) - rng.normal(0, 4)).clip(0, filters[-1])
    return spectra[times] @ interpolation(moved).astype(np.float32)


def interpolation(positions: Floats) -> Floats:
    """spectra @ matrix reads filter j from the fractional filter `positions[j]`, linearly."""
    return (1 - abs(np.arange(len(positions))[:, None] - positions)).clip(0)


@kernel
def _echo(powers: Floats, decays: Floats, gains: Floats) -> None:
    for sound in range(len(powers)):
        tail, decay = powers[sound, -1].copy(), decays[sound]  # as if it had been going on before
        for row in powers[sound]:
            for j in range(len(row)):
                direct = row[j]
                row[j] += gains[sound] * tail[j]
                tail[j] = direct + decay * (tail[j] - direct)
