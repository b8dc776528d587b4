"""Short segments as in Salmun, Opher and Lapidot (2016), cut from one speaker's utterances."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from binshift.core.arrays import FRAME_RATE
from binshift.training.simulation.effects import Effects
from binshift.training.simulation.sounds import Sounds


@dataclass(frozen=True)
class SegmentSettings:
    mean_seconds: float = 2.5
    gamma_shape: float = 3.0
    shortest: float = 0.7
    longest: float = 8.0
    per_speaker: int = 33
    lowest_snr: float = 10.0  # dB, in the telephone condition
    highest_snr: float = 20.0
    held_speakers: int = 128
    crowd_speeds: tuple[float, ...] = (0.9, 1.1)

    def __post_init__(self) -> None:
        if not 0 < self.shortest <= self.mean_seconds <= self.longest:
            raise ValueError("expected 0 < shortest <= mean-seconds <= longest")
        if min(self.gamma_shape, self.per_speaker) <= 0 or self.held_speakers < 0:
            raise ValueError("gamma-shape, per-speaker and held-speakers must be positive")


class Cut(NamedTuple):
    utterance: str
    start: float
    end: float


def cut_segments(
    seconds: Mapping[str, float], settings: SegmentSettings, rng: np.random.Generator
) -> list[Cut]:
    """Segments that don't overlap, as many as the audio allows.

    The lengths are drawn first and then placed, longest first, each in a random utterance with
    room for it. Cutting each utterance in turn would leave stubs and shorten the mean.
    """
    names = list(seconds)
    sizes = (np.array([seconds[name] for name in names]) * FRAME_RATE).astype(int)
    scale = settings.mean_seconds / settings.gamma_shape
    drawn = rng.gamma(settings.gamma_shape, scale, settings.per_speaker)
    lengths = (drawn.clip(settings.shortest, settings.longest) * FRAME_RATE).round().astype(int)
    lengths = lengths[lengths.cumsum() - lengths < sizes.sum()]
    cuts, used = [], np.zeros_like(sizes)
    for length in np.sort(lengths)[::-1]:
        room = sizes - used
        length = min(length, room.max())
        if length < round(settings.shortest * FRAME_RATE):
            break
        chosen = rng.choice(np.flatnonzero(room >= length))
        start, used[chosen] = used[chosen], used[chosen] + length
        cuts.append(Cut(names[chosen], start / FRAME_RATE, used[chosen] / FRAME_RATE))
    return sorted(cuts)


def hold_back(seconds: Mapping[str, float], count: int) -> list[str]:
    """Every second one of the speakers with most audio, so that training keeps its share."""
    return sorted(sorted(seconds, key=lambda speaker: (-seconds[speaker], speaker))[1::2][:count])


def telephone_call(sounds: Sounds, settings: SegmentSettings, rng: np.random.Generator) -> Effects:
    """One line for all, and a noise for each segment: a speaker's own would give them away."""
    snr = round(rng.uniform(settings.lowest_snr, settings.highest_snr), 1)
    return Effects(noise=sounds.pick_noise(rng), snr=snr, telephone=1)
