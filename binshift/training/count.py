"""Trains the count model on the pairs of clusters that AHC meets, and tunes what surrounds it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import linear_sum_assignment

from binshift.clustering.agglomerative import unrivalled
from binshift.clustering.labels import renumber, sum_by_label
from binshift.core.arrays import Floats, Ints, Mask, unit
from binshift.diarization.pair_features import LOG_SECONDS, describe_pairs
from binshift.diarization.settings import DiarizationSettings
from binshift.diarization.speaker_clustering import Clusterer, SpeakerCount, propose
from binshift.errors import BinshiftError
from binshift.neural.classifier import Classifier
from binshift.training.classifier import LabelledGraph, train_edge_classifier
from binshift.training.count_examples import LEAST_SECONDS, CountExample, coarsened, excerpt
from binshift.training.detector import DetectorTraining

_STEPS = 3  # of each example's AHC that are learnt from, beside the last
_CROWDING = 0.35  # a pair weighs as the number of pairs to minus this power
_SPOKEN = 0.4  # a cluster of which less is one person's speech is noise, and belongs anywhere
_SMALL = 3.3  # seconds
_DOUBLE = 0.7  # the cosine from which two people's clusters aren't learnt from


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
    graphs = []
    for whole in examples:
        for part in whole, *(excerpt(whole, rng) for _ in range(training.excerpts)):
            example = coarsened(part) if rng.random() < training.coarse else part
            met = list(_graphs_met(example, settings, training.size_prior))
            graphs += [*(met[n] for n in rng.permutation(len(met[:-1]))[:_STEPS]), *met[-1:]]
    if not graphs:
        raise BinshiftError("the conversations are too short to learn the speaker count from")
    return train_edge_classifier(graphs, training.network, training.members, rng)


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


def _graphs_met(
    example: CountExample, settings: DiarizationSettings, size_prior: float
) -> Iterator[LabelledGraph]:
    """The pairs at each step from the proposal to the truth, which merges the closest first."""
    labels = propose(example.subsegments, settings)
    while labels.max() > 0:
        a, b, cosines, features, edges = describe_pairs(example.subsegments, labels)
        same, known = _answers(example, labels, a, b, cosines)
        # The corpus has about a minute of each speaker, so two large clusters are seldom one
        # person. In users' recordings they often are, and such pairs weigh more to make that good.
        large = np.maximum(np.exp(features[:, LOG_SECONDS]) / _SMALL, 1) ** size_prior
        weights = known * np.where(same, large, 1) * len(a) ** -_CROWDING
        yield LabelledGraph(features, same.astype(np.float32), weights.astype(np.float32), edges)
        if not same.any():
            return
        due = np.flatnonzero(same)[np.argsort(-cosines[same], kind="stable")]
        due = due[unrivalled(a[due], b[due], labels.max() + 1)][: 1 + labels.max() // 5]
        target = np.arange(labels.max() + 1)
        target[a[due]] = b[due]
        labels = renumber(target[labels])


def _answers(
    example: CountExample, labels: Ints, a: Ints, b: Ints, cosines: Floats
) -> tuple[Mask, Mask]:
    """Whether each pair should merge, and whether that matters. Noise joins its nearest cluster."""
    spoken = sum_by_label(example.truth, labels)
    who, mixtures = spoken.argmax(axis=1), unit(spoken)
    noise = spoken.max(axis=1) < _SPOKEN * np.bincount(labels, example.subsegments.seconds)
    noise |= example.truth.sum(axis=0)[who] <= LEAST_SECONDS
    closest = np.full(len(who), -np.inf)
    np.maximum.at(closest, np.append(a, b), np.tile(cosines, 2))
    same = (who[a] == who[b]) | ((mixtures[a] * mixtures[b]).sum(axis=1) > 0.5)
    same |= noise[a] & (cosines == closest[a])
    # Two readers at one microphone may embed alike, and would teach that nothing is near enough.
    return same, same | (~(noise[a] | noise[b]) & (cosines < _DOUBLE))
