"""What is not speech: recorded noise, music and rooms, and generated sounds to widen them."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from binshift.core.arrays import SAMPLE_RATE, Floats
from binshift.errors import BinshiftError
from binshift.training.simulation.channels import convolve, equaliser, random_gains, synthetic_room

GENERATED = "generated"  # in place of a key: made up on the spot, not read from a list


@dataclass(frozen=True)
class Sounds:
    """Samples by key. Any of the three may be empty."""

    noise: Mapping[str, Floats]
    music: Mapping[str, Floats]
    rooms: Mapping[str, Floats]

    def pick_noise(self, rng: np.random.Generator) -> str:
        return _pick(rng, [self.noise, self.music, {}][rng.choice(3, p=[0.55, 0.1, 0.35])])

    def pick_room(self, rng: np.random.Generator) -> str:
        return _pick(rng, self.rooms if rng.random() < 0.4 else {})

    def background(self, key: str, size: int, rng: np.random.Generator) -> Floats:
        """`size` samples of a noise or a piece of music, from anywhere in it."""
        if key == GENERATED:
            return coloured_noise(size, rng)
        source = _find(self.music if key in self.music else self.noise, key, "noise")
        start = rng.integers(len(source))
        if start + size <= len(source):
            return source[start : start + size]
        return np.resize(np.roll(source, -start), size)

    def room(self, key: str, rng: np.random.Generator) -> Floats:
        if key == GENERATED:
            return synthetic_room(rng, rng.uniform(0.15, 0.8))
        return _find(self.rooms, key, "rooms")[: SAMPLE_RATE * 3 // 4]


def coloured_noise(size: int, rng: np.random.Generator) -> Floats:
    slope = np.linspace(0, -rng.uniform(0, 35), len(gains := random_gains(rng, 4)))
    return convolve(rng.standard_normal(size, np.float32), equaliser(gains + slope))


def notes(size: int, rng: np.random.Generator) -> Floats:
    """Plucked or held notes, chords, beeps and ringing: harmonic like speech, but steady."""
    sound = np.zeros(size, np.float32)
    timbre = rng.random(rng.choice([1, 4, 12])) ** 2
    timbre /= np.arange(1, len(timbre) + 1) ** rng.uniform(0, 1.5)
    beat, decay, root = rng.uniform(0.12, 0.8), rng.choice([0, 2, 8]), 2 ** rng.uniform(6.5, 9.5)
    for start in range(0, size, int(beat * SAMPLE_RATE)):
        time = np.arange(min(size - start, int(beat * rng.choice([0.5, 1, 3]) * SAMPLE_RATE)))
        seconds = (time / SAMPLE_RATE).astype(np.float32)
        for pitch in root * 2 ** (rng.integers(0, 18, rng.integers(0, 4)) / 12):
            partials = pitch * np.arange(1, len(timbre) + 1)
            weights = (timbre * (partials < SAMPLE_RATE / 2)).astype(np.float32)
            wave = weights @ np.sin(np.outer((2 * np.pi * partials).astype(np.float32), seconds))
            sound[start + time] += wave * np.exp(-float(decay) * seconds)
    return sound


def chirps(size: int, rng: np.random.Generator) -> Floats:
    """Birds, squeaks and sirens: a pitch that glides as a voice's does, but far higher."""

    def wander(hertz: float) -> Floats:
        knots = rng.standard_normal(2 + int(hertz * size / SAMPLE_RATE))
        return np.interp(np.linspace(0, len(knots) - 1, size), np.arange(len(knots)), knots)

    pitch = 2 ** (rng.uniform(9.5, 12.2) + rng.uniform(0.03, 0.4) * wander(2 ** rng.uniform(1, 6)))
    phase = (2 * np.pi * (np.cumsum(pitch / SAMPLE_RATE) % 1)).astype(np.float32)
    wave = sum(
        rng.random() ** (2 * k - 2) * np.sin(k * phase) * (k * pitch < SAMPLE_RATE / 2)
        for k in (1, 2, 3)
    )
    return wave * wander(rng.uniform(2, 20)).clip(0).astype(np.float32) ** 2


def bursts(size: int, rng: np.random.Generator) -> Floats:
    """Knocks, typing, rustling and breaths: noise that comes and goes like syllables."""
    envelope = np.zeros(size, np.float32)
    width = int(2 ** rng.uniform(7, 13))
    shape = np.hanning(width) if rng.random() < 0.4 else np.exp(-6 * np.arange(width) / width)
    for start in rng.integers(0, size, 1 + int(rng.uniform(0, 1.5) * size / max(width, 2500))):
        envelope[start : start + width] += rng.uniform(0.2, 1) * shape[: size - start]
    return envelope * convolve(coloured_noise(size, rng), equaliser(random_gains(rng, 8)))


def _pick(rng: np.random.Generator, table: Mapping[str, Floats]) -> str:
    return list(table)[rng.integers(len(table))] if table else GENERATED


def _find(table: Mapping[str, Floats], key: str, name: str) -> Floats:
    if key not in table or not len(table[key]):
        raise BinshiftError(f"the list of {name} has no sound for {key}")
    return table[key]
