#!/usr/bin/env python
"""List augmented copies of the training speech in DATA/train_aug. No audio is written."""

from dataclasses import dataclass
from itertools import product

from binshift.core.seeding import generator
from binshift.formats.datadir import DataDir, read_datadir
from binshift.recipe import script
from binshift.recipe.lists import read_sounds, write_derived
from binshift.training.simulation.effects import random_effects, speed_prefix


@dataclass(frozen=True)
class AugmentSettings:
    speeds: tuple[float, ...]
    conditions: tuple[str, ...]
    degraded_voices: int

    def __post_init__(self) -> None:
        if not self.conditions or set(self.conditions) - {"clean", "room", "telephone"}:
            raise ValueError("--conditions must be among clean, room and telephone")


def degraded_voices(speakers: list[str], settings: AugmentSettings) -> set[tuple[str, float]]:
    """Every speaker at the first speed, and a draw of the other voices up to the limit."""
    others = list(product(speakers, settings.speeds[1:]))
    count = max(0, settings.degraded_voices - len(speakers))
    drawn = generator("voices").permutation(len(others))[:count]
    return {*product(speakers, settings.speeds[:1]), *(others[number] for number in drawn)}


def main() -> None:
    data = script.parser(__doc__, "data").parse_args().data
    settings = script.settings("augment", AugmentSettings)
    train, sounds = read_datadir(data / "train"), read_sounds(data)
    source, utt2spk, effects = {}, {}, {}
    degraded = degraded_voices(list(train.spk2utt), settings)
    for speaker, speed, condition in product(train.spk2utt, settings.speeds, settings.conditions):
        if condition != "clean" and (speaker, speed) not in degraded:
            continue
        # Another speed is another voice. A copy is one session, with one channel.
        voice = speaker if speed == 1 else speed_prefix(speed) + speaker
        channel = random_effects(condition, speed, sounds, generator("augment", voice, condition))
        for utterance in train.spk2utt[speaker]:
            copy = f"{voice}-{condition}-{utterance}"
            source[copy], utt2spk[copy], effects[copy] = utterance, voice, channel
    if train.segments:
        copies = DataDir(train.wav, utt2spk, {c: train.segments[u] for c, u in source.items()})
    else:
        copies = DataDir({c: train.wav[u] for c, u in source.items()}, utt2spk)
    write_derived(data / "train_aug", copies, effects)


if __name__ == "__main__":
    script.run(main)
