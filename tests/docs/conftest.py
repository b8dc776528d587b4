import shutil

import numpy as np
import pytest
import soundfile

from binshift.core.arrays import SAMPLE_RATE
from binshift.formats.rttm import write_rttm
from binshift.training.simulation.voices import random_voice, speak
from binshift.turns import Turn

SUBTITLES = """\
1
00:00:00,500 --> 00:00:03,500
What is the entrance fee?

2
00:00:04,500 --> 00:00:07,500
It is ten euros.
"""


@pytest.fixture(scope="session")
def named_files(tmp_path_factory):
    """The audio and annotations that the examples name, of two generated voices."""
    folder, rng = tmp_path_factory.mktemp("named"), np.random.default_rng(1)
    low, *_, high = sorted((random_voice(rng) for _ in range(6)), key=lambda voice: voice.pitch)

    def audio(name, samples):
        (folder / name).parent.mkdir(exist_ok=True)
        soundfile.write(folder / name, samples, SAMPLE_RATE)

    def conversation():
        parts = [speak(voice, 4, rng) for voice in (low, high) * 2]
        edges = np.cumsum([0, *map(len, parts)]) / SAMPLE_RATE
        return np.concatenate(parts), list(
            map(Turn, edges, edges[1:], ["ann", "bo"] * 2, strict=False)
        )

    samples, turns = conversation()
    audio("call.wav", samples)
    audio("meeting.mp3", samples)
    write_rttm(folder / "call.rttm", {"call": turns})
    (folder / "call.srt").write_text(SUBTITLES)

    references = {}
    for name in ("monday", "tuesday", "friday"):
        samples, references[name] = conversation()
        for place in ("calls", "recordings", "labelled"):
            audio(f"{place}/{name}.wav", samples)
        for place in ("labelled", "their_turns"):
            (folder / place).mkdir(exist_ok=True)
            write_rttm(folder / f"{place}/{name}.rttm", {name: references[name]})
    write_rttm(folder / "ref.rttm", references)

    for number, voice in enumerate((low, high) * 3):
        audio(f"clips/{number}.wav", speak(voice, 3, rng))
    for speaker in range(50):  # only listed, never heard
        audio(f"speech/person{speaker}-001.flac", samples[:SAMPLE_RATE])
    return folder


@pytest.fixture
def scratch(root, named_files, tmp_path, monkeypatch):
    """The current directory: those files, and a copy of the recipe that examples may write in."""
    folder = shutil.copytree(named_files, tmp_path / "scratch")
    for name in ("conf", "local", "steps", "utils"):
        shutil.copytree(root / name, folder / name)
    for name in ("run.sh", "path.sh", "cmd.sh"):
        shutil.copy(root / name, folder)
    (folder / "binshift/bundled").mkdir(parents=True)
    (folder / ".venv").symlink_to(root / ".venv")
    (folder / "utils/setup.sh").write_text("#!/bin/sh\n")  # or it would install the copy
    monkeypatch.chdir(folder)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return folder
