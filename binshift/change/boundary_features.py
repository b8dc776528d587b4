"""The change classifier's features, for a boundary between two segments of speech."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from binshift.change.speech import CEPSTRA, Speech
from binshift.clustering.scores import PldaScore
from binshift.core.arrays import FRAME_RATE, Floats, Ints, Spans
from binshift.embedding.backend import Backend
from binshift.features.bandwidth import to_log_energies

_LONGEST_SIDE = 15 * FRAME_RATE  # the most of each side that is compared
_PRIOR = 3.0  # added to scatter matrices, which a few frames leave singular
_NEAR = np.arange(-8, 8)
_AROUND = np.arange(-150, 150, 5)


class Side(NamedTuple):
    """One segment, or with a first axis, many."""

    length: Floats
    embedding: Floats  # in PLDA's space
    moments: Floats  # of [1, the first cepstra]
    mean: Floats  # of all the cepstra
    variance: Floats
    quiet: Floats  # the mean of the quietest frames, which shows the microphone and the room
    loud: Floats
    spread: Floats  # the deviation of each filter's log energy
    manner: Floats  # statistics that tell speech from noise that the VAD let through


class BoundaryFeatures:
    """Measures boundaries in one Speech. `embed` gives raw embeddings for spans of its rows."""

    def __init__(self, speech: Speech, embed: Callable[[Spans], Floats], backend: Backend) -> None:
        self.speech, self._embed, self._backend = speech, embed, backend
        self._sides: dict[tuple[int, int], Side] = {}
        self._variety = _variety(speech.mfcc)

    def at(self, edges: Ints, chosen: Ints) -> Floats:
        """A row of features for each chosen edge, between the edges next to it."""
        usual = np.full(len(chosen), edges[-1] / (len(edges) - 1))
        beyond = edges.take(chosen + 2, mode="clip") - edges.take(chosen - 2, mode="clip")
        pace = np.log(np.column_stack([usual, beyond]) / FRAME_RATE)
        sides = self._between(edges[chosen - 1], edges[chosen], edges[chosen + 1])
        return np.column_stack([sides, pace, np.zeros((len(chosen), 2))]).astype(np.float32)

    def live(self, start: int, positions: Ints) -> Floats:
        """The same where each position's right side is the latest speech, and may yet grow."""
        starts, ends = (np.full_like(positions, edge) for edge in (start, len(self.speech)))
        sides, recent = self._between(starts, positions, ends), (ends - positions) / FRAME_RATE
        unknown_pace, is_live = np.zeros((len(positions), 2)), np.ones(len(positions))
        return np.column_stack([sides, unknown_pace, is_live, recent]).astype(np.float32)

    def _between(self, starts: Ints, positions: Ints, ends: Ints) -> Floats:
        starts, ends = (
            np.maximum(starts, positions - _LONGEST_SIDE),
            np.minimum(ends, positions + _LONGEST_SIDE),
        )
        both = self._describe_all(
            np.stack([np.append(starts, positions), np.append(positions, ends)], 1)
        )
        left, right = np.arange(2 * len(positions)).reshape(2, -1)
        order = np.where(both.length[left] < both.length[right], [left, right], [right, left])
        short, long = (Side(*(part[rows] for part in both)) for rows in order)
        features = [
            *_embedding_features(short.embedding, long.embedding, self._backend.plda.psi),
            *_spectrum_features(short, long),
            *_channel_features(short, long),
            *self._boundary_features(positions),
            *(np.log(side.length / FRAME_RATE) for side in (short, long)),
            short.manner,
            long.manner,
            np.full(len(positions), self._variety),
        ]
        return np.column_stack(features)

    def _describe_all(self, spans: Spans) -> Side:
        keys = [(start, end) for start, end in spans.tolist()]
        if new := sorted(set(keys) - self._sides.keys()):
            raw = self._embed(np.array(new))
            for (start, end), embedding in zip(new, self._backend.transform(raw), strict=True):
                self._sides[start, end] = _describe(self.speech[start:end], embedding)
        return Side(*map(np.array, zip(*(self._sides[key] for key in keys), strict=True)))

    def _boundary_features(self, positions: Ints) -> list[np.ndarray]:
        """The pause, the dips of the level and of the VAD's probability, the spectrum's jump."""
        speech, last = self.speech, len(self.speech) - 1
        near, around = ((positions[:, None] + span).clip(0, last) for span in (_NEAR, _AROUND))
        dip = speech.mfcc[around, 0].max(axis=1) - speech.mfcc[near, 0].min(axis=1)
        pauses = speech.pauses(positions).clip(max=10 * FRAME_RATE)
        before, after = np.split(speech.mfcc[near, 1:], 2, axis=1)
        jump = _log_size((before - after).mean(axis=1))
        return [
            pauses > 0,
            np.log1p(pauses / 20),
            dip,
            speech.probabilities[near].min(axis=1),
            jump,
        ]


def first_guess(features: Floats) -> Floats:
    """Rough log-odds from BinSeg's ratio alone, to prune by until a classifier is trained."""
    return 4 * (features[:, 2] - 7.2)


def _describe(speech: Speech, embedding: Floats) -> Side:
    mfcc, length = speech.mfcc, len(speech)
    rows = np.ones((length, 1 + CEPSTRA))
    rows[:, 1:] = mfcc[:, :CEPSTRA]
    average = np.full(length, 1 / length, np.float32)
    mean, by_level = average @ mfcc, mfcc[mfcc[:, 0].argsort()]
    quiet, loud = by_level[: length // 6 + 1].mean(axis=0), by_level[2 * length // 3 :].mean(axis=0)
    spread = np.sqrt(average @ ((mfcc - mean) @ to_log_energies(len(mean))) ** 2)
    variance = average @ (mfcc - mean) ** 2 + 0.01
    manner = (
        average @ speech.probabilities,
        mfcc[:, 0].max() - mean[0],
        np.log(variance[0]),
        np.abs(mfcc[1:, :8] - mfcc[:-1, :8]).sum() / length,  # how fast the spectrum moves
        np.abs(mfcc[:, 20:45]).sum() / length,  # its ripple, from the harmonics of the pitch
    )
    return Side(
        np.array(length),
        embedding,
        rows.T @ rows,
        mean,
        variance,
        quiet,
        loud,
        spread,
        np.array(manner),
    )


def _embedding_features(x: Floats, y: Floats, psi: Floats) -> list[Floats]:
    score, weights = PldaScore(psi), psi / (1 + psi)
    cosine = (x * y) @ weights / np.sqrt((x * x) @ weights * ((y * y) @ weights) + 1e-12)
    return [(score.left(x) * score.right(y)).sum(axis=1), cosine]


def _spectrum_features(a: Side, b: Side) -> list[Floats]:
    """BinSeg's ratio R; and for all the cepstra, its parts due to variances and to means."""
    ratio = _cost(a.moments + b.moments) - _cost(a.moments) - _cost(b.moments)
    n, m = a.length[:, None], b.length[:, None]
    pooled = (n * a.variance + m * b.variance) / (n + m)
    variances = n * np.log(pooled / a.variance) + m * np.log(pooled / b.variance)
    shift = a.mean - b.mean
    means = (n * m / (n + m) * shift**2 / pooled)[:, 1:]
    distances = (ratio, variances.sum(axis=1), means.sum(axis=1))
    return [*(np.log(distance.clip(1)) for distance in distances), shift[:, 0], abs(shift[:, 0])]


def _channel_features(a: Side, b: Side) -> list[Floats]:
    """How far the quiet and the loud frames differ in level, envelope and detail."""
    parts = (slice(1), slice(1, CEPSTRA), slice(CEPSTRA, None))
    differences = [
        whole[:, part] for whole in (a.quiet - b.quiet, a.loud - b.loud) for part in parts
    ]
    return [_log_size(rows) for rows in (*differences, a.spread - b.spread)]


def _log_size(rows: Floats) -> Floats:
    return np.log((rows**2).sum(axis=1) / max(rows.shape[1], 1) + 0.01)


def _cost(moments: Floats) -> Floats:
    """n log|Σ|"""
    length, prior = moments[:, 0, 0], np.diag([0] + [_PRIOR] * CEPSTRA)
    return length * (np.linalg.slogdet(moments + prior)[1] - (1 + CEPSTRA) * np.log(length))


def _variety(mfcc: Floats) -> float:
    """log(variance between seconds / variance within them): high with a microphone each."""
    count = max(len(mfcc) // FRAME_RATE, 1)
    seconds = mfcc[: count * FRAME_RATE, 1:CEPSTRA].reshape(count, -1, CEPSTRA - 1)[:, ::4]
    between, within = seconds.mean(axis=1).var(axis=0), seconds.var(axis=1).mean(axis=0)
    return float(np.log(np.mean(between / (within + 0.01)) + 0.1))
