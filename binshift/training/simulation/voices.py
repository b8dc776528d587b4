"""Generated voices, noise, music and rooms, so that the recipe can run without a corpus.

Speech follows the source-filter model: a train of glottal pulses, shaped by a vowel's formants.
"""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from binshift.core.arrays import SAMPLE_RATE, Floats

# The first four formants, in Hz, of the vowels of heed, head, had, hod, hawed, who'd, hud, heard.
VOWELS = np.array(
    [
        [270, 2290, 3010, 3600],
        [530, 1840, 2480, 3500],
        [660, 1720, 2410, 3500],
        [730, 1090, 2440, 3400],
        [570, 840, 2410, 3400],
        [300, 870, 2240, 3300],
        [640, 1190, 2390, 3400],
        [490, 1350, 1690, 3300],
    ]
)
BANDWIDTHS = np.array([80, 100, 140, 200])
FFT_SIZE = 6144  # longer than a syllable
FREQUENCIES = np.fft.rfftfreq(FFT_SIZE, 1 / SAMPLE_RATE)


@dataclass(frozen=True)
class Voice:
    pitch: float  # Hz
    breathiness: float
    vowels: Floats  # a frequency response for each vowel
    fricative: Floats


def random_voice(rng: Generator) -> Voice:
    pitch = np.exp(rng.uniform(np.log(85), np.log(260)))
    # A shorter vocal tract raises every formant, and tends to go with a higher pitch.
    tract = (pitch / 150) ** 0.2 * rng.uniform(0.92, 1.08)
    formants = VOWELS * tract * rng.normal(1, 0.04, len(BANDWIDTHS))
    timbre = _random_colour(rng, decibels=5) / (1 + FREQUENCIES / 500) ** rng.uniform(0.3, 0.9)
    vowels = np.array([timbre * _resonances(vowel, BANDWIDTHS) for vowel in formants])
    hiss = timbre * FREQUENCIES * _resonances(np.array([4500 * tract]), np.array([1500]))
    return Voice(pitch, rng.uniform(0.01, 0.06), vowels, hiss)


def speak(voice: Voice, seconds: float, rng: Generator) -> Floats:
    """Words of one to three syllables with short gaps, over a faint hiss."""
    parts: list[Floats] = []
    while (spoken := sum(map(len, parts)) / SAMPLE_RATE) < seconds:
        pitch = voice.pitch * (1.08 - 0.16 * spoken / seconds)  # a sentence falls as it goes
        if parts:
            parts.append(np.zeros(_samples(rng.uniform(0.01, 0.12))))
        for _ in range(rng.integers(1, 4)):
            if rng.random() < 0.4:
                noise = rng.standard_normal(_samples(rng.uniform(0.04, 0.1)))
                parts.append(0.25 * _sound(noise, voice.fricative))
            parts.append(rng.uniform(0.6, 1) * _vowel(voice, pitch, rng))
    speech = np.concatenate(parts)
    return _at_peak(speech + 0.004 * rng.standard_normal(len(speech)), rng.uniform(0.3, 0.7))


def noise(seconds: float, rng: Generator) -> Floats:
    """Coloured noise that swells and fades."""
    time = np.arange(_samples(seconds)) / SAMPLE_RATE
    frequencies = np.fft.rfftfreq(len(time), 1 / SAMPLE_RATE)
    colour = _random_colour(rng, decibels=8) / (1 + FREQUENCIES / 200) ** rng.uniform(0, 1)
    spectrum = np.fft.rfft(rng.standard_normal(len(time)))
    sound = np.fft.irfft(spectrum * np.interp(frequencies, FREQUENCIES, colour), len(time))
    swell = 1 + rng.uniform(0, 0.8) * np.sin(2 * np.pi * rng.uniform(0.1, 3) * time)
    return _at_peak(sound * swell, 0.5)


def music(seconds: float, rng: Generator) -> Floats:
    """Plucked chords on a pentatonic scale."""
    time = np.arange(_samples(rng.uniform(0.25, 0.6))) / SAMPLE_RATE
    semitones = np.array([0, 2, 4, 7, 9, 12, 14, 16, 19, 21])
    harmonics = np.arange(1, 7)[:, None]
    notes = np.array(
        [
            (np.sin(2 * np.pi * hertz * harmonics * time) / harmonics).sum(0) * np.exp(-4 * time)
            for hertz in rng.uniform(110, 330) * 2 ** (semitones / 12)
        ]
    )
    chords = rng.integers(len(notes), size=(_samples(seconds) // len(time), 3))
    return _at_peak(notes[chords].sum(axis=1).ravel(), 0.5)


def room(rng: Generator) -> Floats:
    """An impulse response: the direct sound, then echoes that die away by 60 dB."""
    length = _samples(rng.uniform(0.2, 0.6))
    response = rng.uniform(0.02, 0.06) * rng.standard_normal(length) * np.logspace(0, -3, length)
    response[0] = 1
    return _at_peak(response, 0.9)


def _vowel(voice: Voice, pitch: float, rng: Generator) -> Floats:
    length = _samples(rng.uniform(0.09, 0.26))
    first, last = rng.normal(pitch, 0.04 * pitch, 2)
    contour = np.linspace(first, last, length)
    phase = np.cumsum(contour / SAMPLE_RATE)
    pulses = np.diff(np.floor(phase), prepend=0)
    source = pulses - pulses.mean() + voice.breathiness * 0.3 * rng.standard_normal(length)
    return _sound(source, voice.vowels[rng.integers(len(voice.vowels))])


def _sound(source: Floats, response: Floats) -> Floats:
    """The source through a filter, at unit power, faded in and out."""
    sound = np.fft.irfft(np.fft.rfft(source, FFT_SIZE) * response)[: len(source)]
    return sound / sound.std() * np.sqrt(np.sin(np.linspace(0, 3.14, len(source))))


def _resonances(centres: Floats, bandwidths: Floats) -> Floats:
    """The frequency response of two-pole resonators in series."""
    poles = np.exp((-np.pi * bandwidths + 2j * np.pi * centres) / SAMPLE_RATE)[:, None]
    delay = np.exp(-2j * np.pi * FREQUENCIES / SAMPLE_RATE)
    return np.prod(1 / ((1 - poles * delay) * (1 - poles.conj() * delay)), axis=0)


def _random_colour(rng: Generator, decibels: float) -> Floats:
    knots = np.linspace(0, 1, 16) ** 2 * SAMPLE_RATE / 2
    return 10 ** (np.interp(FREQUENCIES, knots, rng.normal(0, decibels, len(knots))) / 20)


def _at_peak(sound: Floats, peak: float) -> Floats:
    return (sound * (peak / np.abs(sound).max())).astype(np.float32)


def _samples(seconds: float) -> int:
    return round(seconds * SAMPLE_RATE)
