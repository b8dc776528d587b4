"""How likely each turn is to have the right speaker: logistic regression on a few features.

The features need only the subsegments' embeddings and the final turns. Cosines are divided by the
recording's mean cosine within a speaker, so that one regression serves any embedder and channel.
"""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np

from binshift.clustering.labels import sum_by_label
from binshift.core.arrays import FRAME_RATE, Floats, Ints, Spans, frames_in, lengths, unit
from binshift.diarization.subsegments import Subsegments
from binshift.embedding.storage import read_entries
from binshift.errors import BinshiftError
from binshift.formats.archive import write_ark
from binshift.turns import Turn

FILE_NAME = "confidence.ark"
NUM_FEATURES = 9


@dataclass(frozen=True, eq=False)
class ConfidenceModel:
    low: Floats  # each feature is clipped to the range that training saw
    high: Floats
    weights: Floats  # the last is the bias

    def __call__(self, features: Floats) -> Floats:
        logits = features.clip(self.low, self.high) @ self.weights[:-1] + self.weights[-1]
        return (1 + np.tanh(logits / 2)) / 2


def turn_confidences(
    subsegments: Subsegments, spans: Spans, turns: Sequence[Turn], model: ConfidenceModel
) -> Floats:
    """For each turn, the expected share of its speech that is not speaker confusion."""
    return model(turn_features(subsegments, spans, turns)) if turns else np.zeros(0)


def turn_features(subsegments: Subsegments, spans: Spans, turns: Sequence[Turn]) -> Floats:
    """(turns, NUM_FEATURES), for at least one turn and one subsegment."""
    times = np.array([turn[:2] for turn in turns])
    speaker = np.unique([turn.speaker for turn in turns], return_inverse=True)[1]
    duration = (times[:, 1] - times[:, 0]).clip(1 / FRAME_RATE)
    spoken = np.bincount(speaker, duration)

    # From here on a row is a subsegment's part in a turn.
    turn, subsegment, share = _intersections(times * FRAME_RATE, spans)
    vectors, seconds = subsegments.vectors[subsegment], share * subsegments.seconds[subsegment]

    def turn_mean(values: Floats) -> Floats:
        return np.bincount(turn, values * seconds) / np.bincount(turn, seconds)

    turn_sums = sum_by_label(vectors * seconds[:, None], turn)
    speaker_sums = sum_by_label(turn_sums, speaker)
    centroids, own = unit(speaker_sums), np.eye(len(spoken), dtype=bool)

    # Each subsegment's cosine with its speaker is taken without it, and each turn's likewise.
    cosine = (vectors * unit(speaker_sums[speaker[turn]] - vectors * seconds[:, None])).sum(axis=1)
    rest = unit(speaker_sums[speaker] - turn_sums)
    rival = np.where(own[speaker[turn]], 0, vectors @ centroids.T).max(axis=1)
    within = max(np.average(cosine, weights=seconds), 0.1)
    cohesion = np.bincount(speaker[turn], cosine * seconds) / np.bincount(speaker[turn], seconds)
    return np.column_stack(
        [
            np.log(duration),
            np.log(spoken)[speaker],
            np.log(spoken / spoken.max())[speaker],
            np.full(len(turns), np.log(len(spoken))),
            turn_mean(np.tanh(3 * (cosine - rival) / within)),  # the margin, saturating
            turn_mean((vectors * rest[turn]).sum(axis=1)) / within,
            (unit(turn_sums) * rest).sum(axis=1),
            cohesion[speaker] / within,
            np.where(own, 0, centroids @ centroids.T).max(axis=1)[speaker],  # a split speaker?
        ]
    )


def _intersections(frames: Floats, spans: Spans) -> tuple[Ints, Ints, Floats]:
    """Each turn with each subsegment that it meets, or else the next, and the share that it has."""
    first = np.searchsorted(spans[:, 1], frames[:, 0], "right").clip(max=len(spans) - 1)
    met = np.column_stack([first, np.searchsorted(spans[:, 0], frames[:, 1]).clip(first + 1)])
    turn, subsegment = np.repeat(np.arange(len(frames)), lengths(met)), frames_in(met)
    inside = spans[subsegment].clip(frames[turn, :1], frames[turn, 1:])
    return turn, subsegment, lengths(inside).clip(0.1) / lengths(spans[subsegment])


def read_confidence_model(*folders: Path) -> ConfidenceModel:
    """From the first folder that has one."""
    paths = [folder / FILE_NAME for folder in folders]
    path = next((path for path in paths if path.exists()), paths[-1])
    low, high, weights = read_entries(path, "low", "high", "weights")
    if not low.shape == high.shape == weights[1:].shape == (NUM_FEATURES,):
        raise BinshiftError(f"{path}: is from another version of binshift")
    return ConfidenceModel(low, high, weights)


def write_confidence_model(folder: Path, model: ConfidenceModel) -> None:
    write_ark(folder / FILE_NAME, asdict(model))
