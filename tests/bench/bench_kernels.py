"""The hand-written FFT and Cholesky updates, and the kernel cache, beside the libraries' own."""

import sys
import tempfile
from pathlib import Path

import numpy as np
import scipy.fft
from harness import command, print_table, race, speedup
from numpy.lib.stride_tricks import sliding_window_view

from binshift.change.scan import RIDGE, best_split
from binshift.features.mfcc import MfccSettings, filterbank
from binshift.features.spectrum import FFT_SIZE, STEP, WINDOW, filter_energies

FRAMES = 1024
LOAD = """
import numba, numpy
from binshift.core.jit import kernel
@{}
def first(values):
    return values[0]
first(numpy.ones(1))
"""


def spectrum_row(rng):
    signal = rng.standard_normal(FRAMES * STEP + WINDOW, np.float32)
    window, filters = np.hamming(WINDOW).astype("f"), filterbank(MfccSettings()).astype("f")

    def library():
        frames = sliding_window_view(signal[1:] - 0.97 * signal[:-1], WINDOW)[::STEP][:FRAMES]
        bins = scipy.fft.rfft((frames - frames.mean(axis=1, keepdims=True)) * window, FFT_SIZE)
        return (bins.real**2 + bins.imag**2) @ filters.T

    times = race(
        lambda: filter_energies(signal, FRAMES, window, filters, 0.97, True), library, repeats=50
    )
    ours, peer = (time * 360_000 / FRAMES for time in times)
    return speedup("an hour's filterbank energies", ours, "scipy.fft", peer)


def scan_row(rng):
    features = rng.standard_normal((FRAMES, 12))

    def library():
        x = np.column_stack([np.ones(FRAMES), features])
        for frames in (x, x[::-1]):
            moments = np.cumsum(frames[:, :, None] * frames[:, None], axis=0) + RIDGE * np.eye(13)
            np.log(np.linalg.cholesky(moments).diagonal(axis1=1, axis2=2)).sum(axis=1)

    ours, peer = race(lambda: best_split(features, 13), library, repeats=50)
    return speedup("BinSeg's scan of 10 s", ours, "numpy's Cholesky", peer)


def cache_row():
    with tempfile.TemporaryDirectory() as folder:
        scripts = [Path(folder, name) for name in ("ours.py", "plain.py")]
        for script, decorator in zip(scripts, ("kernel", "numba.njit(cache=True)"), strict=True):
            script.write_text(LOAD.format(decorator))
        ours, peer = race(*(command(sys.executable, script) for script in scripts), repeats=4)
    return speedup("starting with a cached kernel", ours, "cache=True", peer)


def main():
    rng = np.random.default_rng(0)
    print_table("Kernels", [spectrum_row(rng), scan_row(rng), cache_row()])
