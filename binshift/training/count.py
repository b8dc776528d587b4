"""Trains the count model on the pairs of clusters that AHC meets, and tunes what surrounds it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import linear_sum_assignment

from binshift.clustering.labels import renumber, sum_by_label
from binshift.core.arrays import Floats, Ints, Mask
from binshift.diarization.pair_features import LOG_SECONDS, describe_pairs
from binshift.diarization.settings import DiarizationSettings
from binshift.diarization.speaker_clustering import Clusterer, SpeakerCount, propose
from binshift.errors import BinshiftError
from binshift.neural.classifier import Classifier
from binshift.training.classifier import train_classifier
from binshift.training.count_examples import LEAST_SECONDS, CountExample
from binshift.training.detector import DetectorTraining

_NEGATIVES = 8  # hard negatives: the most similar pairs of different speakers, at each step
_SPOKEN = 0.4  # a cluster of which less is one person's speech is noise, and belongs anywhere
_SMALL = 3.3  # seconds
_ROWS = 400_000


@dataclass(frozen=True)
class CountTraining:
    """conf/count.conf explains these."""

    network: DetectorTraining
    members: int
    excerpts: int
    coarse: float
    size_prior: float


def train_count_model(
    examples: Sequence[CountExample],
    settings: DiarizationSettings,
    training: CountTraining,
    rng: np.random.Generator,
) -> Classifier:
    met = [pairs for example in examples if (pairs := _pairs_met(example, settings))]
    if not met:
        raise BinshiftError("the conversations are too short to learn the speaker count from")
    features, same = map(np.concatenate, zip(*met, strict=True))
    # A conversation of many people has many pairs, but is worth only the root of that.
    weights = np.concatenate([np.full(len(own), len(own) ** -0.5) for _, own in met])
    # The corpus has about a minute of each speaker, so two large clusters are seldom one person.
    # In users' recordings they often are, and such pairs are weighted up to make good that prior.
    large = np.maximum(np.exp(features[:, LOG_SECONDS]) / _SMALL, 1) ** training.size_prior
    weights *= np.where(same, large, 1)
    rows = rng.choice(len(same), _ROWS, p=weights / weights.sum())
    targets = same[rows].astype(np.float32)
    return train_classifier(features[rows], targets, training.network, rng, training.members)


def clustering_errors(
    examples: Sequence[CountExample], clusterer: Clusterer
) -> tuple[float, float]:
    """In percent: the mean share of speech with the wrong speaker, and the wrong counts."""
    errors = []
    for example in examples:
        labels = clusterer(example.subsegments, SpeakerCount())
        errors.append((_confusion(example, labels), labels.max() + 1 != example.num_speakers))
    confusion, wrong = 100 * np.mean(errors, axis=0)
    return confusion, wrong


def _confusion(example: CountExample, labels: Ints) -> float:
    shared = sum_by_label(example.truth, labels)
    right = shared[linear_sum_assignment(shared, maximize=True)].sum()
    return float((example.truth.max(axis=1).sum() - right) / max(example.truth.sum(), 1))


def _pairs_met(example: CountExample, settings: DiarizationSettings) -> tuple[Floats, Mask] | None:
    """Features and answers on the way from the proposal to the truth, closest pair first."""
    labels, features, answers = propose(example.subsegments, settings), [], []
    while labels.max() > 0:
        a, b, cosines, described = describe_pairs(example.subsegments, labels)
        who, noise = _owners(example, labels)
        closest = np.full(len(who), -np.inf)
        np.maximum.at(closest, np.append(a, b), np.tile(cosines, 2))
        same = (who[a] == who[b]) | noise[a] & (cosines == closest[a])
        hard = (cosines >= np.sort(cosines)[-_NEGATIVES:][0]) & ~noise[a] & ~noise[b]
        features.append(described[same | hard])
        answers.append(same[same | hard])
        if not same.any():
            break
        pair = np.where(same, cosines, -np.inf).argmax()
        labels = renumber(np.where(labels == a[pair], b[pair], labels))
    return (np.concatenate(features), np.concatenate(answers)) if sum(map(len, answers)) else None


def _owners(example: CountExample, labels: Ints) -> tuple[Ints, Mask]:
    spoken = sum_by_label(example.truth, labels)
    who = spoken.argmax(axis=1)
    noise = spoken.max(axis=1) < _SPOKEN * np.bincount(labels, example.subsegments.seconds)
    return who, noise | (example.truth.sum(axis=0)[who] <= LEAST_SECONDS)
