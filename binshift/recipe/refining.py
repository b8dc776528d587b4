"""What the scripts of the refined detector and the stream share."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from binshift.arrays import FRAME_RATE, Floats, Ints
from binshift.change.judge import Judge
from binshift.change.online import Decision
from binshift.formats.rttm import read_rttm
from binshift.model import Model
from binshift.recipe.changes import need, read_features
from binshift.scoring.changes import speaker_changes
from binshift.speech.training import DetectorTraining
from binshift.streaming.labels import Change, Labeller
from binshift.streaming.tracker import Spoken, TurnTracker
from binshift.turns import Turn, Turns

COLLAR = 0.25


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
    judge: DetectorTraining
    train: Portion
    tune: Portion
    tune_stream: Portion
    stream_thresholds: tuple[float, ...]
    same_speaker: tuple[float, ...]


class Labelled(NamedTuple):
    name: str
    mfcc: Floats
    turns: Turns

    @property
    def changes(self) -> Floats:
        return speaker_changes(self.turns)


def read_labelled(folder: Path, names: Sequence[str]) -> Iterator[Labelled]:
    features, turns = read_features(folder), read_rttm(need(folder / "rttm", stage=1))
    return (Labelled(name, features[name], turns.get(name, Turns())) for name in names)


def dev_names(folder: Path, count: int, for_training: bool) -> list[str]:
    """Training takes from the even recordings and tuning from the odd, spread over the list."""
    names = list(read_features(folder))
    half = names[not for_training :: 2] or names
    return [half[n] for n in np.linspace(0, len(half) - 1, min(count, len(half))).astype(int)]


def track(mfcc: Floats, model: Model, judge: Judge, threshold: float) -> list[Decision | Spoken]:
    tracker = TurnTracker(model, judge, threshold)
    return tracker.push(mfcc) + tracker.finish()


def label(tracked: list[Decision | Spoken], same_speaker: float) -> tuple[Ints, list[Turn]]:
    """What `binshift stream` gives: changes (a row each: frame, frame decided) and turns."""
    events = Labeller(same_speaker).push(tracked)
    changes = np.array([event for event in events if isinstance(event, Change)]).reshape(-1, 2)
    turns = [event for event in events if isinstance(event, Turn)]
    return (changes * FRAME_RATE).round().astype(int), turns
