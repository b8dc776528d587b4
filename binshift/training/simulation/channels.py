"""Random microphones, rooms and telephone lines."""

import numpy as np
import scipy.signal
import soxr

from binshift.core.arrays import SAMPLE_RATE, Floats

_TAPS = 255
# Where a microphone's response is drawn; it is straight in between.
BAND_CENTRES = np.array([0, 120, 250, 500, 900, 1500, 2300, 3400, 5000, 6500, SAMPLE_RATE / 2])


def power(samples: Floats) -> float:
    return float(samples @ samples) / max(len(samples), 1) + 1e-20


def at_level(samples: Floats, decibels: float) -> Floats:
    return samples * np.float32(10 ** (decibels / 20) / np.sqrt(power(samples)))


def change_speed(samples: Floats, speed: float) -> Floats:
    """Faster and higher, or slower and lower, as a tape would be."""
    return samples if speed == 1 else soxr.resample(samples, speed * SAMPLE_RATE, SAMPLE_RATE, "MQ")


def convolve(samples: Floats, response: Floats, tail: int = 0) -> Floats:
    """Aligned on the response's peak, so that labels stay true, with `tail` samples of echo."""
    peak = int(np.abs(response).argmax())
    return scipy.signal.oaconvolve(samples, response)[peak : peak + len(samples) + tail]


def equaliser(decibels: Floats) -> Floats:
    """The response with the given gain at each of BAND_CENTRES."""
    return _response(np.interp(_frequencies(), BAND_CENTRES, decibels))


def random_gains(rng: np.random.Generator, spread: float) -> Floats:
    """Decibels at BAND_CENTRES: a tilt, and bumps on it."""
    tilt = rng.normal() * np.linspace(-1.2, 1.2, len(BAND_CENTRES))
    return spread * (tilt + 0.7 * rng.normal(size=len(BAND_CENTRES)))


def band_levels(samples: Floats) -> Floats:
    """The long-term spectrum in decibels around each of BAND_CENTRES."""
    spectrum = np.abs(np.fft.rfft(samples[: len(samples) // 512 * 512].reshape(-1, 512))) ** 2
    edges = np.searchsorted(_frequencies(), (BAND_CENTRES[1:] + BAND_CENTRES[:-1]) / 2)
    return 10 * np.log10(
        [band.sum() / band.shape[1] + 1e-12 for band in np.hsplit(spectrum, edges)]
    )


def synthetic_room(rng: np.random.Generator, decay_seconds: float) -> Floats:
    """A direct path, a few reflections, and a tail of noise whose highs die first."""
    time = np.arange(int(decay_seconds * SAMPLE_RATE), dtype=np.float32) / SAMPLE_RATE
    noise = rng.standard_normal(len(time), np.float32)
    lows = convolve(noise, np.full(6, 1 / 6, np.float32))
    decay = 10 ** (-3 * time / decay_seconds)
    tail = (lows * decay + (noise - lows) * decay**1.5) * (time > 0.003)
    tail[rng.integers(40, 500, 6)] += rng.normal(0, 6, 6)
    response = tail * np.float32(10 ** (-rng.uniform(-6, 8) / 20) / np.linalg.norm(tail))
    response[0] = max(1, 1.1 * np.abs(response).max())
    return response


def telephone(samples: Floats, rng: np.random.Generator) -> Floats:
    """A line's band, with edges that vary, and the noise of 8-bit μ-law at 8 kHz."""
    hertz = _frequencies() + 1
    low, high = rng.uniform(100, 350), rng.uniform(3300, 3900)
    loss = (1 + (low / hertz) ** rng.uniform(4, 10)) * (1 + (hertz / high) ** rng.uniform(16, 40))
    line = soxr.resample(convolve(samples, _response(-10 * np.log10(loss))), SAMPLE_RATE, 8000)
    peak = np.abs(line).max(initial=1e-9)
    code = np.round(127 * np.log1p(255 / peak * np.abs(line)) / np.log(np.float32(256)))
    line = np.sign(line) * peak / 255 * np.expm1(code * np.float32(np.log(256) / 127))
    return np.resize(soxr.resample(line, 8000, SAMPLE_RATE), len(samples))


def _frequencies() -> Floats:
    return np.fft.rfftfreq(512, 1 / SAMPLE_RATE)


def _response(decibels: Floats) -> Floats:
    centred = np.roll(np.fft.irfft(10 ** (decibels / 20)), _TAPS // 2)[:_TAPS]
    return (centred * np.hanning(_TAPS)).astype(np.float32)
