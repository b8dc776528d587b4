"""Adapts a model to a user's labelled recordings, and cross-validates the result."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from typing import NamedTuple

from binshift.core.arrays import Floats, unit
from binshift.diarization.segmentation import BinsegSegmenter, SubsegmentSettings
from binshift.diarization.settings import DiarizationSettings
from binshift.model import Model
from binshift.pipeline import Analysis, analyse
from binshift.recording import Recording
from binshift.training.tuning import (
    Example,
    Outcome,
    TuningSettings,
    cautious_search,
    change_bound,
    cost_shares,
    pooled,
)
from binshift.training.wccn import band_columns, fit_wccn, residuals
from binshift.turns import Turns

FEWEST_RECORDINGS = 3  # one to hold out, and two for a standard error
FOLDS = 5
_KEPT = 8  # analyses of each recording in memory

# These are tuned on missed and false speech alone: confusion jumps about as subsegments move.
DETECTION = TuningSettings(
    moves=(
        "subsegments.speech-threshold+0.15",
        "subsegments.sure+1.5",
        "diarization.bridge*1.5",
        "subsegments.overlap-threshold+0.15",
        "diarization.bridge*1.2",
    ),
    count_penalty=0.0,
    least_gain=0.1,
    caution=1.0,
)
# One merge more or fewer moves a recording's DER by tens of points, so these need more evidence.
SPEAKERS = replace(
    DETECTION, moves=("wccn+1", "diarization.count.threshold+0.5"), count_penalty=2.0, caution=2.0
)


@dataclass(frozen=True)
class Adaptable:
    subsegments: SubsegmentSettings
    diarization: DiarizationSettings
    wccn: float = 0.0  # its strength

    def __post_init__(self) -> None:
        thresholds = self.subsegments.speech_threshold, self.subsegments.overlap_threshold
        if min(self.wccn, self.subsegments.sure, *thresholds) < 0 or max(thresholds) > 1:
            raise ValueError("expected thresholds from 0 to 1, and nothing negative")


class Adaptation(NamedTuple):
    start: Adaptable
    chosen: Adaptable  # `start` again, unless `after` is clearly better than `before`
    wccn: dict[bool, Floats]  # by `narrow`; to apply after the model's own
    before: Outcome
    after: Outcome  # of each recording, with what was chosen without it


def adapt(
    labelled: Sequence[tuple[Recording, Turns]],
    model: Model,
    progress: Callable[[float, float], object] = lambda done, total: None,
) -> Adaptation:
    start = Adaptable(model.settings.subsegments, model.settings.diarization)
    trials, everyone = _Trials(labelled, model), range(len(labelled))
    folds = range(min(FOLDS, len(labelled)))

    def search(numbers: Sequence[int]) -> Adaptable:
        def detection(trial: Adaptable) -> list[Floats]:
            return _detection_costs(trials.outcomes(numbers, trial))

        def speakers(trial: Adaptable) -> list[Floats]:
            return [cost_shares(trials.outcomes(numbers, trial), SPEAKERS)]

        return cautious_search(cautious_search(start, detection, DETECTION), speakers, SPEAKERS)

    before, after = [], []
    for fold in folds:
        progress(fold, len(folds) + 1)
        before += trials.outcomes(everyone[fold::FOLDS], start)
        after += trials.outcomes(everyone[fold::FOLDS], search(_others(everyone, fold)))
    progress(len(folds), len(folds) + 1)
    chosen = search(everyone) if is_gain(before, after) else start
    return Adaptation(start, chosen, trials.wccn(None, chosen.wccn), pooled(before), pooled(after))


def is_gain(before: Sequence[Outcome], after: Sequence[Outcome]) -> bool:
    """The DER falls, and either it or its missed and false speech do so beyond chance.

    One recording's stray split would otherwise veto a gain in detection that all the others show.
    """
    whole = [[cost_shares(side, DETECTION)] for side in (before, after)]
    detection = [_detection_costs(side) for side in (before, after)]
    clear = min(change_bound(old, new, DETECTION.caution) for old, new in (whole, detection))
    return max(clear, change_bound(whole[0], whole[1], caution=0)) < -DETECTION.least_gain


def _detection_costs(outcomes: Sequence[Outcome]) -> list[Floats]:
    return [cost_shares(list(map(_unconfused, outcomes)), DETECTION)]


def _unconfused(outcome: Outcome) -> Outcome:
    return outcome._replace(errors=replace(outcome.errors, confusion=0.0))


def _others(numbers: range, fold: int | None) -> list[int]:
    return [number for number in numbers if number % FOLDS != fold]


class _Trials:
    """Remembers each step. A recording is tried with the WCCN of the folds that it is not in."""

    def __init__(self, labelled: Sequence[tuple[Recording, Turns]], model: Model) -> None:
        self._labelled, self._model = labelled, model
        recent = lru_cache(_KEPT * len(labelled))
        self._analysis, self._example = recent(self._analyse), recent(self._prepare)
        self._outcome = cache(self._try)
        self._residuals, self.wccn = cache(self._find_residuals), cache(self._fit)

    def outcomes(self, numbers: Sequence[int], trial: Adaptable) -> list[Outcome]:
        return [self._outcome(number, trial) for number in numbers]

    def _try(self, number: int, trial: Adaptable) -> Outcome:
        return self._example(number, trial.subsegments, trial.wccn).outcome(trial.diarization)

    def _analyse(self, number: int, settings: SubsegmentSettings) -> Analysis:
        model = self._model
        segmenter = BinsegSegmenter(model.detector, model.overlap_detector, settings)
        return analyse(self._labelled[number][0], replace(model, segmenter=segmenter))

    def _prepare(self, number: int, settings: SubsegmentSettings, strength: float) -> Example:
        analysis, matrices = self._analysis(number, settings), self.wccn(number % FOLDS, strength)
        vectors = analysis.subsegments.vectors.copy()
        for narrow, columns in band_columns(analysis, self._model).items():
            if narrow in matrices:
                vectors[:, columns] = unit(vectors[:, columns] @ matrices[narrow])
        analysis = replace(analysis, subsegments=analysis.subsegments._replace(vectors=vectors))
        return Example(analysis, self._labelled[number][1], self._model)

    def _find_residuals(self, number: int) -> dict[bool, Floats]:
        analysis = self._analysis(number, self._model.settings.subsegments)
        bands, reference = band_columns(analysis, self._model), self._labelled[number][1]
        return {narrow: residuals(analysis, reference, own) for narrow, own in bands.items()}

    def _fit(self, fold: int | None, strength: float) -> dict[bool, Floats]:
        numbers = _others(range(len(self._labelled)), fold) if strength else []
        found, matrices = [self._residuals(number) for number in numbers], {}
        for narrow in False, True:
            parts = [bands[narrow] for bands in found if narrow in bands]
            if (matrix := fit_wccn(parts, strength)) is not None:
                matrices[narrow] = matrix
        return matrices
