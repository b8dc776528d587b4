"""Tunes diarization on labelled conversations, a setting at a time, for any model."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from operator import attrgetter
from typing import Any, NamedTuple

from binshift.diarization.settings import DiarizationSettings
from binshift.errors import BinshiftError
from binshift.model import Model
from binshift.pipeline import Analysis, find_turns, label_subsegments
from binshift.scoring.der import Errors, score_recording
from binshift.turns import Turns

COLLAR = 0.25


@dataclass(frozen=True)
class TuningSettings:
    clustering: tuple[str, ...]  # settings to try first, without resegmentation, which is slow
    refinement: tuple[str, ...]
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


def measure(examples: Sequence[Example], diarize: Callable[[Analysis], Turns]) -> Outcome:
    return outcome((reference, diarize(analysis)) for analysis, reference in examples)


def tune(
    examples: Sequence[Example],
    model: Model,
    narrow: bool,
    tuning: TuningSettings,
) -> DiarizationSettings:
    """The examples are of one band. With none, the settings stay as they are."""

    @cache
    def cost(settings: DiarizationSettings) -> float:
        trial = model.with_diarization(narrow, settings)
        errors, right, count = measure(
            examples, lambda a: find_turns(a, trial, label_subsegments(a, trial))
        )
        return errors.der + tuning.count_penalty * (1 - right / count)

    start = model.diarization(narrow)
    if not examples:
        return start
    coarse = _descend(with_value(start, "resegment.passes", 0), tuning.clustering, cost, tuning)
    return _descend(replace(coarse, resegment=start.resegment), tuning.refinement, cost, tuning)


def with_value(settings: Any, name: str, value: object) -> Any:
    """A copy with one setting changed; the name may be dotted."""
    first, _, rest = name.replace("-", "_").partition(".")
    inner = with_value(getattr(settings, first), rest, value) if rest else value
    return replace(settings, **{first: inner})


def _descend(
    best: DiarizationSettings,
    moves: Sequence[str],
    cost: Callable[[DiarizationSettings], float],
    tuning: TuningSettings,
) -> DiarizationSettings:
    for move in moves:
        for direction in (1, -1):
            for trial in _walk(best, move, direction):
                if not cost(trial) < cost(best) - tuning.least_gain:
                    break
                best = trial
        print(f"{move}: cost {cost(best):.2f}")
    return best


def _walk(start: DiarizationSettings, move: str, direction: int) -> Iterator[DiarizationSettings]:
    """A move is `name+step` or `name*factor`."""
    name, adds, step = move.partition("+") if "+" in move else move.partition("*")
    try:
        value, size = attrgetter(name.replace("-", "_"))(start), float(step)
    except (AttributeError, ValueError):
        raise BinshiftError(f"tuning.conf: {move} is not SETTING+STEP or SETTING*FACTOR") from None
    for count in range(direction, 8 * direction, direction):
        moved = value + size * count if adds == "+" else value * size**count
        yield with_value(start, name, type(value)(round(moved, 4)))
