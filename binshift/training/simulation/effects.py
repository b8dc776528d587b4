"""What happens to an utterance on its way to the features: a line of utt2effects.

    anna-001-room speed=0.9 colour=3 room=basement noise=rain snr=15 telephone=1 channel=7

Augmented copies are lines like this one, not files, so they take no disk. `noise` and `room` are
keys in data/noise, data/music and data/rooms, or `generated`.
"""

import dataclasses
from dataclasses import dataclass
from typing import get_type_hints

import numpy as np

from binshift.core.arrays import Floats
from binshift.core.seeding import generator
from binshift.training.simulation import channels
from binshift.training.simulation.sounds import GENERATED, Sounds


@dataclass(frozen=True)
class Effects:
    speed: float = 1.0
    colour: float = 0.0  # dB by which a random microphone's response varies
    room: str = ""
    noise: str = ""
    snr: float = 20.0
    telephone: int = 0
    channel: int = 0  # utterances with the same number get the same microphone, room and line

    def __str__(self) -> str:
        changed = [f for f in dataclasses.fields(self) if getattr(self, f.name) != f.default]
        return " ".join(f"{f.name}={getattr(self, f.name)}" for f in changed) or "speed=1"


def speed_prefix(speed: float) -> str:
    """Before a speaker's name, since another speed counts as another voice."""
    return f"sp{round(speed * 100):03d}-"


def parse_effects(text: str) -> Effects:
    """Raises ValueError."""
    types = get_type_hints(Effects)
    values: dict = {}
    for name, _, value in (word.partition("=") for word in text.split()):
        if name not in types:
            raise ValueError(f"there is no effect {name}; there are {', '.join(types)}")
        values[name] = types[name](value)
    effects = Effects(**values)
    if not (0.5 <= effects.speed <= 2 and abs(effects.snr) <= 200 and abs(effects.colour) <= 40):
        raise ValueError("expected a speed from 0.5 to 2, and snr and colour in decibels")
    return effects


def apply_effects(samples: Floats, effects: Effects, sounds: Sounds, utterance: str) -> Floats:
    samples = channels.change_speed(samples, effects.speed)
    if not len(samples):
        return samples
    channel = generator("channel", effects.channel)
    if effects.colour or effects.room:
        response = channels.equaliser(channels.random_gains(channel, effects.colour))
        if effects.room:
            response = channels.convolve(np.pad(sounds.room(effects.room, channel), 128), response)
        samples = channels.convolve(samples, response)
    if effects.noise:
        # Generated noise keeps its colour within a channel; a recorded one is cut anywhere.
        rng = channel if effects.noise == GENERATED else generator("noise", utterance)
        noise = sounds.background(effects.noise, len(samples), rng)
        level = 10 * np.log10(channels.power(samples)) - effects.snr
        samples = samples + channels.at_level(noise, level)
    if effects.telephone:
        samples = channels.telephone(samples, generator("line", effects.channel))
    return samples


def random_effects(
    condition: str, speed: float, sounds: Sounds, rng: np.random.Generator
) -> Effects:
    """A channel of the kind `clean`, `room` or `telephone`."""
    if condition == "clean":
        return Effects(speed)
    by_phone = condition == "telephone"
    return Effects(
        speed=speed,
        colour=float(rng.choice([0, 2, 3])),
        room=sounds.pick_room(rng) if rng.random() < (0.2 if by_phone else 0.75) else "",
        noise=sounds.pick_noise(rng),
        snr=float(rng.integers(8, 30)),
        telephone=int(by_phone),
        channel=int(rng.integers(1 << 30)),
    )
