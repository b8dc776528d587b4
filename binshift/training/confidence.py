"""Fits the turns' confidence to labelled conversations, and measures it."""

from collections.abc import Iterator, Sequence

import numpy as np

from binshift.core.arrays import Floats, Spans
from binshift.diarization.confidence import ConfidenceModel
from binshift.diarization.confidence_features import speaker_cosines, turn_features
from binshift.diarization.subsegments import Subsegments
from binshift.scoring.alignment import TICKS_PER_SECOND, align
from binshift.scoring.der import map_speakers
from binshift.training.logistic import fit_logistic
from binshift.turns import Turn

_RIDGE = 30.0  # seconds of speech that the prior on the standardised weights is worth
_MERGED_WEIGHT = 0.1  # of a conversation in which two speakers are merged on purpose


def examples(
    subsegments: Subsegments,
    spans: Spans,
    turns: Sequence[Turn],
    reference: Sequence[Turn],
    collar: float,
) -> Iterator[tuple[Floats, Floats]]:
    """The features and `right_and_wrong` of a conversation's turns, then with two speakers merged.

    Merged speakers are the main error on unfamiliar voices, and too rare on those used for tuning.
    """
    yield turn_features(subsegments, spans, turns), right_and_wrong(reference, turns, collar)
    if len(names := sorted({turn.speaker for turn in turns})) > 1:
        pairs = np.triu_indices(len(names), 1)
        closest = speaker_cosines(subsegments, spans, turns)[pairs].argmax()
        merged = _merge(turns, names[pairs[0][closest]], names[pairs[1][closest]])
        seconds = right_and_wrong(reference, merged, collar)
        yield turn_features(subsegments, spans, merged), _MERGED_WEIGHT * seconds


def _merge(turns: Sequence[Turn], first: str, second: str) -> list[Turn]:
    joined: list[Turn] = []
    for start, end, _ in sorted(turn for turn in turns if turn.speaker in (first, second)):
        if joined and start <= joined[-1].end:
            joined[-1] = Turn(joined[-1].start, max(joined[-1].end, end), first)
        else:
            joined.append(Turn(start, end, first))
    return joined + [turn for turn in turns if turn.speaker not in (first, second)]


def right_and_wrong(reference: Sequence[Turn], turns: Sequence[Turn], collar: float) -> Floats:
    """(turns, 2): each turn's scored seconds with the right speaker, and those of confusion."""
    alignment = align(reference, turns, collar)
    true, found, size = alignment.reference, alignment.system, len(alignment.scored)
    rights = {
        column: true.talking(size, row) * found.talking(size, column)
        for row, column in map_speakers(alignment)
    }
    correct, talking = sum(rights.values(), np.zeros(size)), found.talking(size)
    # Where several turns are wrong at once, they share the confusion that DER counts.
    confused = (np.minimum(true.talking(size), talking) - correct) / (talking - correct).clip(1)
    times = np.array([turn[:2] for turn in turns]).reshape(-1, 2)
    spans = np.searchsorted(alignment.cuts, np.rint(times * TICKS_PER_SECOND))
    seconds = np.zeros((len(turns), 2))
    for index, (turn, (first, end)) in enumerate(zip(turns, spans, strict=True)):
        right = rights.get(found.names.index(turn.speaker), np.zeros(size))[first:end]
        seconds[index] = [right, (1 - right) * confused[first:end]] @ alignment.scored[first:end]
    return seconds / TICKS_PER_SECOND


def train_confidence(features: Floats, seconds: Floats) -> ConfidenceModel:
    """Logistic regression in which each second of `right_and_wrong` is one trial."""
    low, high = np.percentile(features, [0.5, 99.5], axis=0)
    clipped = features.clip(low, high)
    mean, deviation = clipped.mean(axis=0), clipped.std(axis=0) + 1e-6
    inputs = np.column_stack([(clipped - mean) / deviation, np.ones(len(features))])
    right, wrong = (seconds + 1 / len(seconds)).T  # a second of each keeps the bias finite
    ridge = np.append(np.full(len(mean), _RIDGE), 0)
    fitted = fit_logistic(inputs, right, wrong, ridge)
    weights = fitted[:-1] / deviation
    return ConfidenceModel(low, high, np.append(weights, fitted[-1] - weights @ mean))


def doubtful_share(confidences: Floats, seconds: Floats, part: float = 0.1) -> float:
    """The share of the confusion that lies in the least confident part of the speech."""
    ordered = np.cumsum(np.vstack([[0, 0], seconds[np.argsort(confidences)]]), axis=0)
    speech, wrong = ordered.sum(axis=1), ordered[:, 1]
    return float(np.interp(part * speech[-1], speech, wrong) / max(wrong[-1], 1e-9))
