"""Where a clean recording of one speaker has speech, by its energy: labels for splicing."""

import numpy as np

from binshift.core.arrays import FRAME_RATE, SAMPLE_RATE, Floats, Spans, close_gaps, runs

_STEP = SAMPLE_RATE // FRAME_RATE


def spoken_spans(samples: Floats, longest_pause: float) -> Spans:
    """Spans in samples. Pauses up to `longest_pause` seconds count as speech."""
    frames = samples[: len(samples) // _STEP * _STEP].reshape(-1, _STEP)
    if not len(frames):
        return np.empty((0, 2), int)
    level = 10 * np.log10(frames.var(axis=1) + 1e-12)
    quiet, loud = np.percentile(level, [5, 97])
    threshold = np.clip(quiet + 8, loud - 38, loud - 18)
    return runs(close_gaps(level > threshold, round(longest_pause * FRAME_RATE))) * _STEP
