"""Signs that a turn has the wrong speaker, from the subsegments' embeddings and the turns alone."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from binshift.clustering.labels import sum_by_label
from binshift.core.arrays import FRAME_RATE, Floats, Ints, Spans, frames_in, lengths, unit
from binshift.diarization.subsegments import Subsegments
from binshift.turns import Turn

NUM_FEATURES = 9
_CENTRING = 0.7  # of the recording's mean; all of it would leave nothing of a single speaker
_SLIVER = 0.2  # seconds


def turn_features(subsegments: Subsegments, spans: Spans, turns: Sequence[Turn]) -> Floats:
    """(turns, NUM_FEATURES), for at least one turn and one subsegment."""
    parts = _Parts.of(subsegments, spans, turns)
    speaker, duration = parts.speaker, np.array([t.duration for t in turns]).clip(1 / FRAME_RATE)
    spoken = np.bincount(speaker, duration)
    dominance, minority = _second_voices(parts)
    return np.column_stack(
        [
            np.log(duration),
            np.log(spoken)[speaker],
            np.log(spoken / spoken.max())[speaker],
            np.full(len(turns), np.log(len(spoken))),
            _margins(parts),  # a turn given to the wrong speaker
            _turn_cosines(parts),
            parts.speaker_cosines().max(axis=1)[speaker],  # one person as two speakers
            dominance[speaker],  # two people as one speaker
            dominance[speaker] * minority,
        ]
    )


def speaker_cosines(subsegments: Subsegments, spans: Spans, turns: Sequence[Turn]) -> Floats:
    """Between the speakers' mean embeddings, in order of their names; 0 on the diagonal."""
    return _Parts.of(subsegments, spans, turns).speaker_cosines()


class _Parts(NamedTuple):
    """A row for each subsegment's part in a turn."""

    vectors: Floats
    seconds: Floats
    turn: Ints
    speaker: Ints  # of each turn, not of each row

    @staticmethod
    def of(subsegments: Subsegments, spans: Spans, turns: Sequence[Turn]) -> "_Parts":
        frames = np.array([turn[:2] for turn in turns]) * FRAME_RATE
        turn, rows, share = _intersections(frames, spans)
        speaker = np.unique([turn.speaker for turn in turns], return_inverse=True)[1]
        return _Parts(subsegments.vectors[rows], share * subsegments.seconds[rows], turn, speaker)

    def turn_means(self, values: Floats) -> Floats:
        return np.bincount(self.turn, values * self.seconds) / np.bincount(self.turn, self.seconds)

    def speaker_sums(self) -> Floats:
        return sum_by_label(self.vectors * self.seconds[:, None], self.speaker[self.turn])

    def speaker_cosines(self) -> Floats:
        centroids = unit(self.speaker_sums())
        return centroids @ centroids.T * (1 - np.eye(len(centroids)))


def _margins(parts: _Parts) -> Floats:
    """tanh(3·(own − rival) / mean own), of the cosines with its speaker and with the best other."""
    sums, speaker = parts.speaker_sums(), parts.speaker[parts.turn]
    rest = unit(sums[speaker] - parts.vectors * parts.seconds[:, None])
    own = (parts.vectors * rest).sum(axis=1)
    rival = (parts.vectors @ unit(sums).T * (np.arange(len(sums)) != speaker[:, None])).max(axis=1)
    within = max(np.average(own, weights=parts.seconds), 0.1)
    return parts.turn_means(np.tanh(3 * (own - rival) / within))


def _turn_cosines(parts: _Parts) -> Floats:
    """Each turn's mean cosine with its speaker's other turns, less what the recording shares."""
    centred = unit(parts.vectors - _CENTRING * np.average(parts.vectors, 0, parts.seconds))
    vectors = unit(sum_by_label(centred * parts.seconds[:, None], parts.turn))
    seconds = np.bincount(parts.turn, parts.seconds)
    weighted = vectors * seconds[:, None]
    others = sum_by_label(weighted, parts.speaker)[parts.speaker] - weighted
    other_seconds = np.bincount(parts.speaker, seconds)[parts.speaker] - seconds
    return (vectors * others).sum(axis=1) / other_seconds.clip(0.01)


def _second_voices(parts: _Parts) -> tuple[Floats, Floats]:
    """Two voices under one label lie apart along the first principal component of its embeddings.

    For each speaker, log(λ1 / mean(λ2, λ3, λ4)); for each turn, how far it lies on the side of that
    component that has less speech, from 0 to 1.
    """
    dominance, side = np.zeros(parts.speaker.max() + 1), np.zeros(len(parts.turn))
    for speaker in range(len(dominance)):
        own = parts.speaker[parts.turn] == speaker
        if (heard := own & (parts.seconds > _SLIVER)).sum() < 4:
            continue
        seconds = parts.seconds[heard]
        mean = np.average(parts.vectors[heard], 0, seconds)
        scatter = (parts.vectors[heard] - mean) * np.sqrt(seconds / seconds.sum())[:, None]
        _, deviations, axes = np.linalg.svd(scatter, full_matrices=False)
        variances = deviations[: min(4, len(seconds) - 1)] ** 2 + 1e-6
        dominance[speaker] = np.log(variances[0] / variances[1:].mean())
        scores = (parts.vectors[own] - mean) @ axes[0] / np.sqrt(variances[0])
        scores *= -1 if np.average(scores > 0, weights=parts.seconds[own]) > 0.5 else 1
        side[own] = (1 + np.tanh(scores)) / 2
    return dominance, parts.turn_means(side)


def _intersections(frames: Floats, spans: Spans) -> tuple[Ints, Ints, Floats]:
    """Each turn with each subsegment that it meets, or else the next, and the share that it has."""
    first = np.searchsorted(spans[:, 1], frames[:, 0], "right").clip(max=len(spans) - 1)
    met = np.column_stack([first, np.searchsorted(spans[:, 0], frames[:, 1]).clip(first + 1)])
    turn, subsegment = np.repeat(np.arange(len(frames)), lengths(met)), frames_in(met)
    inside = spans[subsegment].clip(frames[turn, :1], frames[turn, 1:])
    return turn, subsegment, lengths(inside).clip(0.1) / lengths(spans[subsegment])
