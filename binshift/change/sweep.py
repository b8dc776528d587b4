"""Change-point measures over a range of thresholds, from gain trees alone (Zdansky, 2006)."""

from collections.abc import Callable, Mapping, Sequence

from binshift.change.features import change_times
from binshift.core.arrays import Floats, Ints
from binshift.scoring.changes import ChangeScore, score_changes

Curve = dict[float, ChangeScore]
Cut = Callable[[float], Ints]  # a threshold -> the frames of the changes, such as GainTree.cut


def sweep(
    cuts: Mapping[str, Cut], references: Mapping[str, Floats], thresholds: Sequence[float]
) -> Curve:
    """The score of all the recordings together at each threshold."""
    curve = dict.fromkeys(thresholds, ChangeScore())
    for name, cut in cuts.items():
        for threshold in curve:
            curve[threshold] += score_changes(references[name], change_times(cut(threshold)))
    return curve


def best_threshold(curve: Curve) -> float:
    """The one with the highest F; of several that tie, the middle one."""
    best = max(score.f for score in curve.values())
    ties = [threshold for threshold, score in curve.items() if score.f == best]
    return ties[len(ties) // 2]


def rates(score: ChangeScore) -> dict[str, float]:
    return {"F": score.f, "R": score.recall, "P": score.precision}
