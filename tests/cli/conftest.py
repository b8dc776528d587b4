import numpy as np
import pytest

from binshift.cli.main import main
from binshift.formats.audio import write_wav
from binshift.training.simulation.voices import random_voice, speak


@pytest.fixture(scope="session")
def two_voices():
    """Generated voices: enough for the command's plumbing, which must be tested everywhere."""
    random = np.random.default_rng(1)
    low, *_, high = sorted((random_voice(random) for _ in range(6)), key=lambda voice: voice.pitch)
    return [[speak(voice, 4, random) for _ in range(3)] for voice in (low, high)]


@pytest.fixture(scope="session")
def talk(two_voices):
    return np.concatenate([turn for pair in zip(*two_voices, strict=True) for turn in pair])


@pytest.fixture
def talk_wav(talk, tmp_path, monkeypatch):
    """talk.wav in an otherwise empty current directory."""
    monkeypatch.chdir(tmp_path)
    write_wav("talk.wav", talk)
    return tmp_path / "talk.wav"


@pytest.fixture
def diarize(capsys):
    def run(*words):
        status = main(["diarize", *map(str, words)])
        return status, *capsys.readouterr()

    return run
