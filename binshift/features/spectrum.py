"""Filterbank energies of 25 ms frames."""

import numpy as np
import scipy.fft

from binshift.arrays import Floats

WINDOW = 400
FFT_SIZE = 512


def filter_energies(
    signal: Floats,
    count: int,
    window: Floats,
    filters: Floats,
    preemphasis: float,
    remove_offset: bool,
) -> Floats:
    emphasised = (
        signal[1 : count * 160 + 241] - np.float32(preemphasis) * signal[: count * 160 + 240]
    )
    frames = np.lib.stride_tricks.sliding_window_view(emphasised, WINDOW)[::160]
    if remove_offset:
        frames = frames - frames.mean(axis=1, keepdims=True)
    spectrum = scipy.fft.rfft(frames * window, FFT_SIZE)
    return (spectrum.real**2 + spectrum.imag**2) @ filters.T
