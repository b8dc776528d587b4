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
_MODE_CANDIDATES = 100


def turn_features(subsegments: Subsegments, spans: Spans, turns: Sequence[Turn]) -> Floats:
    """(turns, NUM_FEATURES), for at least one turn and one subsegment."""
    parts = _Parts.of(subsegments, spans, turns)
    speaker, duration = parts.speaker, np.array([t.duration for t in turns]).clip(1 / FRAME_RATE)
    spoken = np.bincount(speaker, duration)
    return np.column_stack(
        [
            np.log(duration),
            np.log(spoken / spoken.max())[speaker],  # relative, so that it holds for any length
            np.full(len(turns), np.log(len(spoken))),
            _margins(parts),  # a turn given to the wrong speaker
            _turn_cosines(parts),
            parts.speaker_cosines().max(axis=1)[speaker],  # one person as two speakers
            *_other_voices(parts),  # several people as one speaker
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
    def of(subsegments: Subsegments, spans: Spans, turns: Sequence[Turn]) -> _Parts:
        frames = np.array([turn[:2] for turn in turns]) * FRAME_RATE
        turn, rows, share = _intersections(frames, spans)
        speaker = np.unique([turn.speaker for turn in turns], return_inverse=True)[1]
        seconds = (share * subsegments.seconds[rows]).astype(subsegments.vectors.dtype)
        return _Parts(subsegments.vectors[rows], seconds, turn, speaker)

    def turn_means(self, values: Floats) -> Floats:
        return np.bincount(self.turn, values * self.seconds) / np.bincount(self.turn, self.seconds)

    def speaker_sums(self) -> Floats:
        return sum_by_label(self.vectors, self.speaker[self.turn], self.seconds)

    def speaker_cosines(self) -> Floats:
        centroids = unit(self.speaker_sums())
        return centroids @ centroids.T * (1 - np.eye(len(centroids)))


def _margins(parts: _Parts) -> Floats:
    """tanh(3·(own − rival) / mean own), of the cosines with its speaker and with the best other."""
    sums, speaker = parts.speaker_sums(), parts.speaker[parts.turn]
    own = np.empty(len(speaker), parts.vectors.dtype)
    for number, total in enumerate(sums):  # one at a time, for memory's sake
        vectors, seconds = parts.vectors[speaker == number], parts.seconds[speaker == number]
        own[speaker == number] = (vectors * unit(total - vectors * seconds[:, None])).sum(axis=1)
    rival = (parts.vectors @ unit(sums).T * (np.arange(len(sums)) != speaker[:, None])).max(axis=1)
    within = max(np.average(own, weights=parts.seconds), 0.1)
    return parts.turn_means(np.tanh(3 * (own - rival) / within))


def _turn_cosines(parts: _Parts) -> Floats:
    """Each turn's mean cosine with its speaker's other turns, less what the recording shares."""
    centred = parts.vectors - _CENTRING * (parts.seconds @ parts.vectors) / parts.seconds.sum()
    norms = np.sqrt(np.einsum("nd,nd->n", centred, centred)) + 1e-12
    vectors = unit(sum_by_label(centred, parts.turn, parts.seconds / norms))
    del centred  # as large as all the recording's vectors
    seconds = np.bincount(parts.turn, parts.seconds)
    totals = sum_by_label(vectors, parts.speaker, seconds)[parts.speaker]
    with_others = np.einsum("nd,nd->n", vectors, totals) - seconds  # its own cosine is 1
    other_seconds = np.bincount(parts.speaker, seconds)[parts.speaker] - seconds
    return with_others / other_seconds.clip(0.01)


def _other_voices(parts: _Parts) -> list[Floats]:
    """Voices under one label lie apart along the first principal components of its embeddings.

    For each turn: its speaker's log(λ1 / mean(λ2, λ3, λ4)); that times how far, from 0 to 1, it
    lies on the first component's side with less speech; and its distance from the main voice.
    """
    dominance, side, distance = np.zeros((3, len(parts.turn)))
    for speaker in range(parts.speaker.max() + 1):
        own = parts.speaker[parts.turn] == speaker
        if (used := own & (parts.seconds > _SLIVER)).sum() < 4:
            continue
        weights = parts.seconds[used] / parts.seconds[used].sum()
        mean = weights @ parts.vectors[used]
        scatter = (parts.vectors[used] - mean) * np.sqrt(weights)[:, None]
        _, deviations, axes = np.linalg.svd(scatter, full_matrices=False)
        variances = deviations[: len(weights) - 1] ** 2 + 1e-6
        scores, seconds = (parts.vectors[own] - mean) @ axes[:3].T, parts.seconds[own]
        sign = -1 if np.average(scores[:, 0] > 0, weights=seconds) > 0.5 else 1
        dominance[own] = np.log(variances[0] / variances[1:4].mean())
        side[own] = (1 + np.tanh(sign * scores[:, 0] / np.sqrt(variances[0]))) / 2
        # In units of the noise that the later components show, keeping those that rise above it.
        noise = variances[min(3, len(variances) - 1) : 8].mean()
        gains = np.sqrt((1 - 1.5 * noise / variances[:3]).clip(0) / noise)
        distance[own] = np.log1p(_squared_distances_from_mode(scores * gains, seconds))
    return [parts.turn_means(values) for values in (dominance, dominance * side, distance)]


def _squared_distances_from_mode(points: Floats, weights: Floats) -> Floats:
    """The mode is the point with the highest Gaussian kernel density."""
    candidates = points[:: 1 + len(points) // _MODE_CANDIDATES]
    squares = ((candidates[:, None] - points) ** 2).sum(axis=2)
    return squares[(np.exp(-squares / 4) @ weights).argmax()]


def _intersections(frames: Floats, spans: Spans) -> tuple[Ints, Ints, Floats]:
    """Each turn with each subsegment that it meets, or else the next, and the share that it has."""
    first = np.searchsorted(spans[:, 1], frames[:, 0], "right").clip(max=len(spans) - 1)
    met = np.column_stack([first, np.searchsorted(spans[:, 0], frames[:, 1]).clip(first + 1)])
    turn, subsegment = np.repeat(np.arange(len(frames)), lengths(met)), frames_in(met)
    inside = spans[subsegment].clip(frames[turn, :1], frames[turn, 1:])
    return turn, subsegment, lengths(inside).clip(0.1) / lengths(spans[subsegment])
