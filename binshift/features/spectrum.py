"""Filterbank energies of 25 ms frames, in one pass that stays in the processor's cache.

A library FFT works on one frame at a time. Here 32 frames lie side by side, so that each operation
of the FFT is a vector instruction over frames, and no frame's result depends on its neighbours.
"""

import numpy as np
from numpy import uint64 as index  # unsigned, or numba checks every access for a negative index

from binshift.core.arrays import FRAME_RATE, SAMPLE_RATE, Floats, Ints
from binshift.core.jit import kernel, subroutine

WINDOW = 400
STEP = SAMPLE_RATE // FRAME_RATE
FFT_SIZE = 512

_LANES = 32
_POINTS = FFT_SIZE // 2  # a real FFT is a complex one of half the size: z = even + i·odd samples
_ROW = 2 * _LANES  # a point's real parts, then its imaginary parts
_ANGLES = -2 * np.pi * np.arange(FFT_SIZE) / FFT_SIZE
_COS, _SIN = np.cos(_ANGLES).astype(np.float32), np.sin(_ANGLES).astype(np.float32)
# A radix-4 FFT in place leaves each bin at its index with the base-4 digits reversed.
_PLACE = np.arange(_POINTS).reshape(4, 4, 4, 4).T.ravel() * _ROW


def filter_energies(
    signal: Floats,
    count: int,
    window: Floats,
    filters: Floats,
    preemphasis: float,
    remove_offset: bool,
) -> Floats:
    """(count, filters). `signal` starts one sample before the first frame; all is float32."""
    used = filters != 0
    bands = np.stack([used.argmax(axis=1), used.shape[1] - used[:, ::-1].argmax(axis=1)], axis=1)
    blocks = -(-count // _LANES)
    padded = np.zeros((blocks * _LANES + 2) * STEP + 1, np.float32)
    padded[: len(signal)] = signal[: len(padded)]
    energies = np.empty((blocks * _LANES, len(filters)), np.float32)
    _energies(padded, window, filters, bands, np.float32(preemphasis), remove_offset, energies)
    return energies[:count]


@kernel
def _energies(
    signal: Floats,
    window: Floats,
    filters: Floats,
    bands: Ints,
    preemphasis: np.float32,
    remove_offset: bool,
    out: Floats,
) -> None:
    steps = np.empty((STEP + 1, _LANES + 2), np.float32)
    offset, total = np.empty(_LANES, np.float32), np.empty(_LANES, np.float32)
    z = np.empty(_POINTS * _ROW, np.float32)
    power = np.empty((_POINTS + 1, _LANES), np.float32)
    for block in range(len(out) // _LANES):
        for lane in range(_LANES + 2):
            for j in range(STEP + 1):
                steps[j, lane] = signal[index((block * _LANES + lane) * STEP + j)]
        _cut_frames(steps, window, preemphasis, remove_offset, offset, z)
        for quarter in (64, 16, 4, 1):
            _butterflies(z, quarter)
        _power(z, power)
        for f in range(len(filters)):
            for lane in range(_LANES):
                total[lane] = 0
            for k in range(bands[f, 0], bands[f, 1]):
                weight = filters[f, k]
                for lane in range(_LANES):
                    total[lane] += weight * power[index(k), lane]
            for lane in range(_LANES):
                out[index(block * _LANES + lane), f] = total[lane]


@subroutine
def _cut_frames(
    steps: Floats,
    window: Floats,
    preemphasis: np.float32,
    remove_offset: bool,
    offset: Floats,
    z: Floats,
) -> None:
    """Sample j of a lane's frame is steps[j % STEP + 1, lane + j // STEP]."""
    for lane in range(len(offset)):
        offset[lane] = 0
    if remove_offset:
        for j in range(WINDOW):
            for lane in range(len(offset)):
                offset[lane] += steps[index(j % STEP + 1), index(lane + j // STEP)]
        for lane in range(len(offset)):
            offset[lane] /= np.float32(WINDOW)
    for j in range(WINDOW):
        row, shift, weight = j % STEP, j // STEP, window[j]
        for lane in range(len(offset)):
            before = steps[index(row), index(lane + shift)] - offset[lane]
            now = steps[index(row + 1), index(lane + shift)] - offset[lane]
            z[index(j * _LANES + lane)] = weight * (now - preemphasis * before)
    for j in range(WINDOW * _LANES, len(z)):
        z[index(j)] = 0


@subroutine
def _butterflies(z: Floats, quarter: int) -> None:
    """One pass of a radix-4 decimation in frequency, over groups of 4 × quarter points."""
    for group in range(0, _POINTS, 4 * quarter):
        for p in range(quarter):
            turn = p * FFT_SIZE // (4 * quarter)
            c1, c2, c3 = _COS[turn], _COS[2 * turn], _COS[3 * turn]
            s1, s2, s3 = _SIN[turn], _SIN[2 * turn], _SIN[3 * turn]
            first, stride = (group + p) * _ROW, quarter * _ROW
            a, b = z[first:], z[first + stride :]
            c, d = z[first + 2 * stride :], z[first + 3 * stride :]
            for re in range(_LANES):
                im = re + _LANES
                sum_re, sum_im = a[re] + c[re], a[im] + c[im]
                diff_re, diff_im = a[re] - c[re], a[im] - c[im]
                odd_re, odd_im = b[re] + d[re], b[im] + d[im]
                turned_re, turned_im = b[im] - d[im], d[re] - b[re]  # (b − d) × −i
                a[re], a[im] = sum_re + odd_re, sum_im + odd_im
                x, y = diff_re + turned_re, diff_im + turned_im
                b[re], b[im] = x * c1 - y * s1, x * s1 + y * c1
                x, y = sum_re - odd_re, sum_im - odd_im
                c[re], c[im] = x * c2 - y * s2, x * s2 + y * c2
                x, y = diff_re - turned_re, diff_im - turned_im
                d[re], d[im] = x * c3 - y * s3, x * s3 + y * c3


@subroutine
def _power(z: Floats, power: Floats) -> None:
    """|X[k]|², where 2X[k] = (Z[k] + Z*[−k]) − i·exp(−2πik/N)·(Z[k] − Z*[−k])."""
    for k in range(_POINTS + 1):
        a, b = z[_PLACE[k % _POINTS] :], z[_PLACE[-k] :]
        cos, sin = _COS[k], _SIN[k]
        for re in range(power.shape[1]):
            im = index(re + _LANES)
            odd_re, odd_im = a[im] + b[im], b[re] - a[re]
            x = a[re] + b[re] + odd_re * cos - odd_im * sin
            y = a[im] - b[im] + odd_re * sin + odd_im * cos
            power[k, re] = np.float32(0.25) * (x * x + y * y)
