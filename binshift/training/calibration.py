"""Fits speaker verification: WCCN on sessions, and weights on trials like those that users make."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

import numpy as np

from binshift.clustering.labels import mean_by_label
from binshift.core.arrays import Floats, Mask
from binshift.embedding.speaker_model import SpeakerModels
from binshift.speakers.calibration import Calibration
from binshift.speakers.embeddings import BandEmbeddings, concatenate
from binshift.speakers.verification import Verifier, trial_features
from binshift.training.logistic import fit_logistic

Session = Mapping[str, BandEmbeddings]  # the subsegments of each speaker, in order of time
Speakers = list[tuple[str, BandEmbeddings]]  # a row each

_KNOWN_COUNTS = (1, 1, 2, 2, 3, 4, 6, 10, 30)
_SAMPLE_SECONDS = (4, 20)
_PRESENT = 0.6  # the chance that a speaker of a recording is known
_SPLIT = 0.15  # the chance that clustering has split a speaker
_FOLDS = 4
_WCCN_FLOOR = 0.5  # times the mean variance, added to each: dev has few speakers
_FULL_SECONDS = 15  # a shorter session counts for less in WCCN
_RIDGE = 0.05  # keeps the weights finite where a small corpus has no errors


def draw_trials(
    sessions: Sequence[Session],
    samples: Sequence[Session],
    rounds: int,
    rng: np.random.Generator,
) -> Iterator[tuple[Speakers, Speakers]]:
    """Pairs of sets: some known people and a recording's speakers, or two recordings' speakers.

    Each of `samples` has speech of every speaker in one condition, such as by telephone.
    """
    for session in list(sessions) * rounds:
        voices = samples[int(rng.integers(len(samples)))]
        count = rng.choice(_KNOWN_COUNTS)
        present = [name for name in session if name in voices and rng.random() < _PRESENT]
        absent = rng.permutation([name for name in voices if name not in session]).tolist()
        known = [(name, _sample(voices[name], rng)) for name in (present + absent)[:count]]
        yield known, _speakers(session, rng)

        others = [other for other in sessions if other is not session]
        shared = [other for other in others if not other.keys().isdisjoint(session)]
        if pool := shared if rng.random() < _PRESENT else others:
            yield _speakers(pool[rng.integers(len(pool))], rng), _speakers(session, rng)

        yield same_conditions(session, rng)


def same_conditions(session: Session, rng: np.random.Generator) -> tuple[Speakers, Speakers]:
    """Some speakers of a session's first half, and some of its second: strangers sound alike."""
    halves: tuple[Speakers, Speakers] = [], []
    for name, own in session.items():
        if len(own.seconds) > 2:
            for half, rows in zip(halves, np.array_split(range(len(own.seconds)), 2), strict=True):
                half.append((name, own.part(rows).mean()))
    first, second = (
        [half[n] for n in rng.permutation(len(half))[: 1 + rng.integers(len(half) or 1)]]
        for half in halves
    )
    return first, second


def _speakers(session: Session, rng: np.random.Generator) -> Speakers:
    speakers = []
    divided = rng.choice(list(session)) if rng.random() < _SPLIT else None
    for name, own in session.items():
        rows = np.arange(len(own.seconds))
        parts = np.split(rows, [len(rows) // 3]) if name == divided else [rows]
        speakers += [(name, own.part(part).mean()) for part in parts if len(part)]
    return speakers


def _sample(own: BandEmbeddings, rng: np.random.Generator) -> BandEmbeddings:
    rows = np.roll(np.arange(len(own.seconds)), rng.integers(len(own.seconds)))
    enough = np.searchsorted(np.cumsum(own.seconds[rows]), rng.uniform(*_SAMPLE_SECONDS))
    return own.part(rows[: enough + 1]).mean()


def fit_calibration(
    sessions: Sequence[Session], trials: Sequence[tuple[Speakers, Speakers]], models: SpeakerModels
) -> Calibration:
    """A pair is scored under a WCCN that was fitted without its second speaker, as a user's are."""
    wide, narrow, unfitted = models(False).backend, models(True).backend, np.zeros(0)
    names = np.array([name for session in sessions for name in session])
    means = concatenate([own.mean() for session in sessions for own in session.values()])

    def with_wccn(used: Mask) -> Calibration:
        full = used & ~means.is_narrow
        return Calibration(
            _wccn(wide.normalise(means.wide[full]), names[full], means.seconds[full]),
            _wccn(narrow.normalise(means.narrow[used]), names[used], means.seconds[used]),
            unfitted,
            unfitted,
        )

    trials = [sides for sides in trials if all(sides)]
    everyone = sorted({name for _, second in trials for name, _ in second})
    held_out: list[tuple[Floats, Mask]] = []
    for fold in (everyone[n::_FOLDS] for n in range(_FOLDS)):
        verifier = with_wccn(~np.isin(names, fold)).verifier(wide, narrow)
        held_out += _pairs(trials, verifier, set(fold))
    plain = _pairs(trials, Verifier(wide, narrow, unfitted), set(everyone))
    return with_wccn(np.ones(len(names), bool))._replace(
        weights=_regression(held_out), plain_weights=_regression(plain)
    )


def _wccn(vectors: Floats, names: np.ndarray, seconds: Floats) -> Floats:
    """L⁻¹, where LLᵀ is the covariance between the sessions of one speaker.

    The backend was trained on subsegments, which differ mostly by their words. Those average out
    over a session, and the room and the line remain.
    """
    if not len(vectors):
        return np.eye(vectors.shape[1])
    labels, weights = np.unique(names, return_inverse=True)[1], seconds.clip(0, _FULL_SECONDS)
    residuals = vectors - mean_by_label(vectors, labels, weights)[labels]
    within = residuals.T * weights @ residuals
    within /= within.diagonal().mean() + 1e-12
    return np.linalg.inv(np.linalg.cholesky(within + _WCCN_FLOOR * np.eye(len(within))))


def _pairs(
    trials: Iterable[tuple[Speakers, Speakers]], verifier: Verifier, scored: set[str]
) -> Iterator[tuple[Floats, Mask]]:
    """For the pairs whose second speaker is in `scored`: features, and whether it is one person."""
    for sides in trials:
        if chosen := [n for n, (name, _) in enumerate(sides[1]) if name in scored]:
            a, b = (verifier.speaker_set(concatenate([row for _, row in side])) for side in sides)
            features = np.stack(np.broadcast_arrays(*trial_features(a, b)), axis=-1)[:, chosen]
            same = [name == sides[1][n][0] for name, _ in sides[0] for n in chosen]
            yield features.reshape(len(same), -1), np.array(same)


def _regression(pairs: Iterable[tuple[Floats, Mask]]) -> Floats:
    x, targets = (np.concatenate(part).astype(float) for part in zip(*pairs, strict=True))
    return fit_logistic(x, targets, 1 - targets, np.full(x.shape[1], _RIDGE))
