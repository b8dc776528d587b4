"""What the scripts of the refined detector and the stream share."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from binshift.change.classifier import ChangeClassifier
from binshift.change.online import Decision
from binshift.core.arrays import FRAME_RATE, Floats, Ints, span_mask
from binshift.formats.rttm import read_rttm
from binshift.model import Model
from binshift.recipe.changes import need, read_features
from binshift.scoring.changes import speaker_changes
from binshift.streaming.labels import Change, Labeller
from binshift.streaming.tracker import Spoken, TurnTracker
from binshift.training.detector import DetectorTraining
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
    monologues: int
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


def monologues(record: Labelled, count: int) -> Iterator[Labelled]:
    """The turns of each of a spliced record's most frequent speakers, joined: nothing to find."""
    for speaker, _ in Counter(turn.speaker for turn in record.turns).most_common(count):
        times = np.array([turn[:2] for turn in record.turns if turn.speaker == speaker])
        spoken = span_mask((times * FRAME_RATE).astype(int), len(record.mfcc))
        yield Labelled(speaker, record.mfcc[spoken], Turns())


def dev_names(folder: Path, count: int, for_training: bool) -> list[str]:
    """Training takes from the even recordings and tuning from the odd, spread over the list."""
    names = list(read_features(folder))
    half = names[not for_training :: 2] or names
    return [half[n] for n in np.linspace(0, len(half) - 1, min(count, len(half))).astype(int)]


def track(
    mfcc: Floats, model: Model, judge: ChangeClassifier, threshold: float
) -> list[Decision | Spoken]:
    tracker = TurnTracker(model, judge, threshold)
    return tracker.push(mfcc) + tracker.finish()


def label(tracked: list[Decision | Spoken], same_speaker: float) -> tuple[Ints, list[Turn]]:
    """What `binshift stream` gives: changes (a row each: frame, frame decided) and turns."""
    events = Labeller(same_speaker).push(tracked)
    changes = np.array([event for event in events if isinstance(event, Change)]).reshape(-1, 2)
    turns = [event for event in events if isinstance(event, Turn)]
    return (changes * FRAME_RATE).round().astype(int), turns
