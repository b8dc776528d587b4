"""Speech with known changes, for the tests of the refined detector and the stream."""

from itertools import chain, groupby

import numpy as np

from binshift.formats.audio import read_audio
from binshift.training.simulation.voices import random_voice, speak


def generated_talk():
    """Two far-apart generated voices in turns of about four seconds."""
    rng = np.random.default_rng(1)
    low, *_, high = sorted((random_voice(rng) for _ in range(6)), key=lambda voice: voice.pitch)
    return np.concatenate([speak(voice, 4, rng) for voice in (low, high) * 3])


def real_turns(shared, order, seconds=6):
    """A turn for each number in `order`, from that dev speaker; nothing is said twice.

    A speaker's longest session comes first: at another microphone they may pass for someone else.
    """
    folders = sorted((shared / "corpus" / "speech" / "dev").iterdir())[::7]
    unsaid, turns = [_longest_session_first(folder) for folder in folders], []
    for speaker in order:
        parts = []
        while sum(map(len, parts)) < seconds * 16_000:
            parts.append(read_audio(unsaid[speaker].pop(0)))
        turns.append(np.concatenate(parts))
    return turns


def _longest_session_first(folder):
    sessions = groupby(sorted(folder.iterdir()), lambda path: path.name.rpartition("-")[0])
    return list(chain(*sorted((list(own) for _, own in sessions), key=len, reverse=True)))


def join(turns, pause=0):
    """The samples, and the times of the changes."""
    gap = np.zeros(pause * 16_000, np.float32)
    ends = np.cumsum([len(turn) + len(gap) for turn in turns]) / 16_000
    return np.concatenate([part for turn in turns for part in (turn, gap)]), ends[:-1] - pause / 2
