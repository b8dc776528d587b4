"""Records spliced from single speakers, so every change is known (Zdansky, 2006, Section 4.3)."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from binshift.core.arrays import FRAME_RATE, SAMPLE_RATE, Floats
from binshift.turns import Turn, Turns

_STEP = SAMPLE_RATE // FRAME_RATE


@dataclass(frozen=True)
class RecordSettings:
    num_records: int = 30
    record_seconds: float = 600.0
    mean_turn_seconds: float = 6.6
    turn_shape: float = 3.0  # of the gamma distribution of turn lengths
    silence_db: float = 35.0  # under an utterance's loudest 10 ms
    max_speakers: int = 300
    max_utterances: int = 60  # of each speaker
    max_utterance_seconds: float = 30.0

    def __post_init__(self) -> None:
        if min(vars(self).values()) <= 0:
            raise ValueError("every value must be above zero")


def trim_silence(samples: Floats, silence_db: float) -> Floats:
    """Without the silence at each end. Digital silence leaves nothing."""
    frames = samples[: len(samples) // _STEP * _STEP].reshape(-1, _STEP)
    power = frames.var(axis=1)
    loud = np.flatnonzero(power > power.max(initial=0) * 10 ** (-silence_db / 10))
    return samples[loud[0] * _STEP : (loud[-1] + 1) * _STEP] if len(loud) else samples[:0]


def splice_record(
    sources: Mapping[str, Floats],
    spk2utt: Mapping[str, Sequence[str]],
    settings: RecordSettings,
    rng: np.random.Generator,
) -> tuple[Floats, Turns]:
    """A turn is a run of one speaker's whole utterances, as near its drawn length as they allow."""
    parts, turns = [], Turns()
    now = goal = 0.0
    while now < settings.record_seconds:
        others = [name for name in spk2utt if not turns or name != turns[-1].speaker]
        speaker = others[rng.integers(len(others))]
        # Goals add up, so a turn that runs over shortens the next, and the mean holds.
        goal += rng.gamma(settings.turn_shape, settings.mean_turn_seconds / settings.turn_shape)
        start, utterances = now, spk2utt[speaker]
        first = int(rng.integers(len(utterances)))
        for utterance in (*utterances[first:], *utterances[:first]):  # neighbours share a session
            samples = sources[utterance]
            seconds = len(samples) / SAMPLE_RATE
            if now > start and now + seconds / 2 > min(goal, settings.record_seconds):
                break
            parts.append(samples)
            now += seconds
        turns.append(Turn(start, now, speaker))
    return np.concatenate(parts), turns
