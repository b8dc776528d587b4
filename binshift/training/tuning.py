"""Tunes diarization on labelled conversations, for any model: stage 9 and `binshift tune`."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from binshift.core.arrays import Floats
from binshift.diarization.settings import DiarizationSettings
from binshift.model import Model
from binshift.pipeline import Analysis, find_turns, label_subsegments
from binshift.scoring.der import Errors, score_recording
from binshift.training.search import coordinate_search
from binshift.turns import Turns

COLLAR = 0.25
_REACH = 4  # steps each way, all tried: the error is flat in places, where a descent would stop


@dataclass(frozen=True)
class TuningSettings:
    moves: tuple[str, ...]
    count_penalty: float  # points of DER that a wrong speaker count is worth
    least_gain: float  # a smaller gain is taken for chance
    caution: float  # standard errors over the recordings, which are taken off a gain


class Outcome(NamedTuple):
    errors: Errors
    right_count: int
    recordings: int


def outcome(pairs: Iterable[tuple[Turns, Turns]]) -> Outcome:
    """Of each recording's reference and found turns."""
    return pooled(
        [
            Outcome(score_recording(true, found, COLLAR), _same_count(true, found), 1)
            for true, found in pairs
        ]
    )


def pooled(outcomes: Sequence[Outcome]) -> Outcome:
    errors = sum((one.errors for one in outcomes), Errors())
    right = sum(one.right_count for one in outcomes)
    return Outcome(errors, right, sum(one.recordings for one in outcomes))


def _same_count(reference: Turns, found: Turns) -> int:
    return int(len(reference.speakers) == len(found.speakers))


class Example:
    """A labelled recording, to try settings on. A step is repeated only if its inputs differ."""

    def __init__(self, analysis: Analysis, reference: Turns, model: Model) -> None:
        self.analysis, self._reference, self._model = analysis, reference, model
        self._labels: dict[object, np.ndarray] = {}
        self._outcomes: dict[object, Outcome] = {}

    def outcome(self, settings: DiarizationSettings) -> Outcome:
        model = self._model.with_diarization(settings)
        clustering = settings.plda, settings.count, settings.baselines
        if clustering not in self._labels:
            self._labels[clustering] = label_subsegments(self.analysis, model)
        labels = self._labels[clustering]
        key = labels.tobytes(), replace(settings, count=self._model.settings.diarization.count)
        if key not in self._outcomes:
            turns = find_turns(self.analysis, model, labels)
            self._outcomes[key] = outcome([(self._reference, turns)])
        return self._outcomes[key]


def tune(
    sets: Sequence[Sequence[Example]], start: DiarizationSettings, tuning: TuningSettings
) -> DiarizationSettings:
    """Each set counts alike, whatever its size. With no examples, the settings stay as they are."""
    filled = [examples for examples in sets if examples]

    def costs(settings: DiarizationSettings) -> list[Floats]:
        by_set = ([example.outcome(settings) for example in examples] for examples in filled)
        return [cost_shares(outcomes, tuning) / len(filled) for outcomes in by_set]

    return cautious_search(start, costs, tuning, print) if filled else start


def cost_shares(outcomes: Sequence[Outcome], tuning: TuningSettings) -> Floats:
    """Each recording's share of the set's DER, and of its penalty for wrong counts."""
    scored = max(pooled(outcomes).errors.scored, 1.0)
    seconds = np.array([e.missed + e.false_alarm + e.confusion for e, _, _ in outcomes])
    wrong = np.array([1 - one.right_count for one in outcomes])
    return 100 * seconds / scored + tuning.count_penalty * wrong / len(outcomes)


def cautious_search[Settings](
    start: Settings,
    costs: Callable[[Settings], list[Floats]],
    tuning: TuningSettings,
    log: Callable[[str], object] = lambda line: None,
) -> Settings:
    """Coordinate search on `change_bound`. `costs` gives the recordings', set by set."""
    change = partial(change_bound, caution=tuning.caution)
    return coordinate_search(
        start, tuning.moves, costs, tuning.least_gain, log=log, change=change, reach=_REACH
    )


def change_bound(before: list[Floats], after: list[Floats], caution: float) -> float:
    """An upper confidence bound on the change in total cost.

    With n paired differences d in each set, it is Σd + caution · √(Σ n·var(d)). At a caution of 1,
    a gain in a single recording is no gain.
    """
    changes = [new - old for old, new in zip(before, after, strict=True)]
    variance = sum(len(d) * d.var(ddof=1) if len(d) > 1 else d @ d for d in changes)
    return float(sum(map(np.sum, changes)) + caution * np.sqrt(variance))
