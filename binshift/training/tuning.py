"""Tunes diarization on labelled conversations, for any model."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from binshift.diarization.settings import DiarizationSettings
from binshift.model import Model
from binshift.pipeline import Analysis, find_turns, label_subsegments
from binshift.scoring.der import Errors, score_recording
from binshift.training.search import coordinate_search
from binshift.turns import Turns

COLLAR = 0.25


@dataclass(frozen=True)
class TuningSettings:
    moves: tuple[str, ...]
    count_penalty: float  # points of DER that a wrong speaker count is worth
    least_gain: float  # a smaller gain is taken for chance


class Example(NamedTuple):
    analysis: Analysis
    reference: Turns


class Outcome(NamedTuple):
    errors: Errors
    right_count: int
    recordings: int


def outcome(pairs: Iterable[tuple[Turns, Turns]]) -> Outcome:
    """Of each recording's reference and found turns."""
    errors, right = Errors(), []
    for reference, turns in pairs:
        errors += score_recording(reference, turns, COLLAR)
        right.append(len(turns.speakers) == len(reference.speakers))
    return Outcome(errors, sum(right), len(right))


def tune(examples: Sequence[Example], model: Model, tuning: TuningSettings) -> DiarizationSettings:
    """With no examples, the settings stay as they are."""

    def cost(settings: DiarizationSettings) -> float:
        trial = model.with_diarization(settings)
        errors, right, count = outcome(
            (reference, find_turns(analysis, trial, label_subsegments(analysis, trial)))
            for analysis, reference in examples
        )
        return errors.der + tuning.count_penalty * (1 - right / count)

    start = model.settings.diarization
    return coordinate_search(start, tuning.moves, cost, tuning.least_gain) if examples else start
