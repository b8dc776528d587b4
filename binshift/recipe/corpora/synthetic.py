"""A small corpus of generated voices, in the layout of a real one."""

import shutil
from dataclasses import dataclass
from pathlib import Path

from binshift.core.arrays import Floats
from binshift.core.seeding import generator
from binshift.formats.audio import write_wav
from binshift.training.simulation import voices


@dataclass(frozen=True)
class SyntheticSettings:
    train_speakers: int = 48
    dev_speakers: int = 12
    test_speakers: int = 16
    utterances: int = 8  # for each speaker
    sounds: int = 6  # each of noise, music and rooms

    def __post_init__(self) -> None:
        if not all(2 <= size <= 10_000 for size in vars(self).values()):
            raise ValueError("the sizes of the synthetic corpus must be from 2 to 10000")


def generate_corpus(corpus: Path, settings: SyntheticSettings) -> None:
    if corpus.exists():
        shutil.rmtree(corpus)
    sizes = {
        "train": settings.train_speakers,
        "dev": settings.dev_speakers,
        "test": settings.test_speakers,
    }
    for name, size in sizes.items():
        for speaker in (f"{name}{number:03}" for number in range(size)):
            rng = generator("voice", speaker)
            voice = voices.random_voice(rng)
            for number in range(settings.utterances):
                path = corpus / "speech" / name / speaker / f"{speaker}-s01-{number:03}.wav"
                _save(path, voices.speak(voice, rng.uniform(2, 6), rng))
    for number in range(settings.sounds):
        rng = generator("sounds", number)
        _save(corpus / "noise" / f"noise{number:02}.wav", voices.noise(10, rng))
        _save(corpus / "music" / f"music{number:02}.wav", voices.music(10, rng))
        _save(corpus / "rooms" / f"room{number:02}.wav", voices.room(rng))


def _save(path: Path, samples: Floats) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    write_wav(path, samples)
