"""Changes of tone and unfamiliar channels, as linear maps of a recording's cepstra.

Read speech keeps one pitch and effort, and the speaker network knows the corpus's microphones.
People who talk do neither, so the count model is trained on recordings augmented this way.
"""

import numpy as np

from binshift.core.arrays import Floats, Ints, Spans
from binshift.features.bandwidth import DECIBEL, to_log_energies
from binshift.training.simulation.spectra import interpolation, random_colours

_ENVELOPE = 16  # the cepstra below this hold the formants, and those above the harmonics
_TONES = 3  # for each speaker
_TILT = 12 * DECIBEL  # across the spectrum, for an octave of pitch: a raised voice is brighter


def with_tones(
    mfcc: Floats, spans: Spans, speakers: Ints, octaves: float, rng: np.random.Generator
) -> Floats:
    """Each speaker moves among a few tones, whose pitches have a deviation of `octaves`."""
    result, size = mfcc.copy(), mfcc.shape[1]
    to_spectrum, filters = to_log_energies(size), np.arange(size)
    for speaker in np.unique(speakers):
        own = spans[speakers == speaker]
        phrases = np.cumsum(rng.random(len(own)) < rng.uniform(0.1, 0.6))
        tones = rng.choice(_TONES, phrases[-1] + 1, p=rng.dirichlet([2] * _TONES))[phrases]
        for tone, shift in enumerate(rng.normal(0, octaves, _TONES)):
            moved = (filters * 2**-shift).clip(0, size - 1)
            warp = to_spectrum @ interpolation(moved) @ to_spectrum.T
            warp[:_ENVELOPE] = np.eye(size)[:_ENVELOPE]
            tilt = shift * _TILT * np.linspace(-1, 1, size) + random_colours(1, size, octaves, rng)
            for start, end in own[tones == tone]:
                result[start:end] = mfcc[start:end] @ warp + tilt @ to_spectrum.T
    return result


def with_random_channel(mfcc: Floats, decibels: float, rng: np.random.Generator) -> Floats:
    """One response for all, smooth with a fine ripple on it, with a deviation of `decibels`."""
    size = mfcc.shape[1]
    response = random_colours(1, size, 1, rng)[0] + rng.uniform(0, 1) * rng.standard_normal(size)
    response *= decibels * DECIBEL / response.std()
    return mfcc + (response @ to_log_energies(size).T).astype(np.float32)
