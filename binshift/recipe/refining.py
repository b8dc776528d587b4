"""What the scripts of the refined detector and the stream share."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from binshift.core.arrays import FRAME_RATE, Floats, span_mask
from binshift.formats.rttm import read_rttm
from binshift.recipe.changes import need, read_features
from binshift.scoring.changes import speaker_changes
from binshift.training.detector import DetectorTraining
from binshift.turns import Turns


@dataclass(frozen=True)
class Portion:
    """How many recordings to take of the spliced dev records and of the dev conversations."""

    records: int
    conversations: int

    @property
    def by_set(self) -> dict[str, int]:
        return {"dev_mixed": self.records, "dev_conv": self.conversations}


@dataclass(frozen=True)
class RefiningSettings:
    classifier: DetectorTraining
    train: Portion
    monologues: int
    live_share: float
    tune: Portion
    tune_stream: Portion
    stream_moves: tuple[str, ...]
    stream_records: int


class Labelled(NamedTuple):
    name: str
    mfcc: Floats
    turns: Turns

    @property
    def changes(self) -> Floats:
        return speaker_changes(self.turns)


def read_labelled(folder: Path, names: Iterable[str]) -> Iterator[Labelled]:
    features, turns = read_features(folder), read_rttm(need(folder / "rttm", stage=1))
    return (Labelled(name, features[name], turns.get(name, Turns())) for name in names)


def monologues(record: Labelled, count: int) -> Iterator[Labelled]:
    """The turns of each of a spliced record's most frequent speakers, joined: nothing to find."""
    for speaker, _ in Counter(turn.speaker for turn in record.turns).most_common(count):
        times = np.array([turn[:2] for turn in record.turns if turn.speaker == speaker])
        spoken = span_mask((times * FRAME_RATE).astype(int), len(record.mfcc))
        yield Labelled(speaker, record.mfcc[spoken], Turns())


def _half(folder: Path, count: int, for_training: bool) -> list[str]:
    """Training takes from the even recordings and tuning from the odd, spread over the list."""
    names = list(read_features(folder))
    half = names[not for_training :: 2] or names
    return [half[n] for n in np.linspace(0, len(half) - 1, min(count, len(half))).astype(int)]


def dev_recordings(data: Path, portion: Portion, for_training: bool) -> list[tuple[str, Labelled]]:
    """Each with the name of its set."""
    return [
        (data_set, recording)
        for data_set, count in portion.by_set.items()
        for recording in read_labelled(data / data_set, _half(data / data_set, count, for_training))
    ]
