"""Clusters the subsegments of one recording, and so counts its speakers.

Mean shift and AHC by likelihood propose more clusters than there are speakers. The count model, a
small graph network, then gives the log-odds that two of them are one person, in view of all the
other pairs, and AHC goes on with that linkage down to a threshold.
"""

from dataclasses import dataclass
from typing import ClassVar, Protocol

import numpy as np

from binshift.clustering.agglomerative import ahc
from binshift.clustering.labels import renumber
from binshift.clustering.linkages import Candidates
from binshift.clustering.overcluster import over_cluster
from binshift.clustering.scores import CosineScore
from binshift.core.arrays import Ints
from binshift.diarization.pair_features import TRAINED_CLUSTERS, TRAINED_SECONDS, describe_pairs
from binshift.diarization.recording_plda import RecordingPlda
from binshift.diarization.repeats import first_copies
from binshift.diarization.settings import CountSettings, DiarizationSettings
from binshift.diarization.subsegments import Subsegments
from binshift.neural.classifier import Classifier

_WINDOW = 200  # subsegments; a long recording is clustered a window at a time, then as a whole
_NEIGHBOURS = 2  # mean shift's k; a larger one needs that many subsegments of every speaker
_SPARE = 2  # clusters proposed beyond a minimum count

CountModel = Classifier  # from the features of pairs to their log-odds


@dataclass(frozen=True)
class SpeakerCount:
    minimum: int = 1
    maximum: int | None = None


class Clusterer(Protocol):
    def __call__(self, subsegments: Subsegments, count: SpeakerCount) -> Ints:
        """A speaker from 0 up for each subsegment, of which there are `count.minimum` or more."""
        ...


@dataclass(frozen=True, eq=False)
class CountLinkage:
    in_rounds: ClassVar[bool] = True
    subsegments: Subsegments
    model: CountModel
    settings: CountSettings

    def candidates(self, labels: Ints, active: Ints) -> Candidates:
        pairs = describe_pairs(self.subsegments, labels)
        seconds = np.bincount(labels, self.subsegments.seconds)
        # Past the lengths that training has, more speech gives more chances of an odd cluster.
        # A cluster about as large as the other is no such accident.
        ratio = seconds[pairs.larger] / seconds[pairs.smaller].clip(TRAINED_SECONDS)
        beyond = np.log(ratio).clip(0, 2)
        # The more people there are, the likelier it is that two of them sound alike.
        crowd = np.log(min(len(seconds), TRAINED_CLUSTERS) / 2)
        prior = self.settings.fringe * beyond - self.settings.crowding * crowd
        if len(seconds) == 2 and self.subsegments.narrow.all():  # a call is seldom a monologue
            prior -= self.settings.call
        return pairs.smaller, pairs.larger, self.model.on_edges(pairs.features, pairs.edges) + prior


def cluster_speakers(
    subsegments: Subsegments, count: SpeakerCount, settings: DiarizationSettings, model: CountModel
) -> Ints:
    distinct, copies = np.unique(first_copies(subsegments), return_inverse=True)
    if len(distinct) >= count.minimum:
        subsegments = subsegments.part(distinct)
    else:
        copies = np.arange(len(copies))
    linkage = CountLinkage(subsegments, model, settings.count)
    proposal = propose(subsegments, settings)
    labels = ahc(linkage, proposal, settings.count.threshold, most=count.maximum).cut()
    if (missing := count.minimum - labels.max() - 1) > 0:
        # The missing people are among finer clusters, or the subsegments that fit theirs worst.
        proposal = propose(subsegments, settings, count.minimum + _SPARE)
        missing = max(missing, count.minimum - proposal.max() - 1)
        proposal = _detach_outliers(subsegments, proposal, missing, settings)
        labels = ahc(linkage, proposal, fewest=count.minimum).cut()
    return labels[copies]


def propose(subsegments: Subsegments, settings: DiarizationSettings, fewest: int = 1) -> Ints:
    """Clusters that each hold one speaker, mostly a few for each."""
    size, threshold = len(subsegments.seconds), settings.count.proposal
    labels: Ints = np.empty(size, np.int64)
    for window in np.array_split(np.arange(size), max(1, size // _WINDOW)):
        plda = RecordingPlda(subsegments.part(window), settings.plda)
        modes = over_cluster(plda.vectors, CosineScore(), _NEIGHBOURS)
        if modes.max() < 2:  # too few subsegments for mean shift
            modes = np.arange(len(modes))
        cautious = plda.merge(modes, threshold + 3, -(-fewest * len(window) // size))
        labels[window] = window[0] + plda.reassign(cautious)
    plda = RecordingPlda(subsegments, settings.plda, labels := renumber(labels))
    return plda.reassign(plda.merge(labels, threshold, fewest))


def _detach_outliers(
    subsegments: Subsegments, labels: Ints, count: int, settings: DiarizationSettings
) -> Ints:
    """Give `count` subsegments a cluster each: those that a new speaker explains best."""
    rows, plda = np.arange(len(labels)), RecordingPlda(subsegments, settings.plda, labels)
    fit = plda.log_likelihoods(labels)[rows, labels] - plda.new_speaker_log_likelihoods()
    order = np.argsort(-fit, kind="stable")
    movable = np.delete(order, np.unique(labels[order], return_index=True)[1])  # one of each stays
    return renumber(np.where(np.isin(rows, movable[::-1][:count]), len(rows) + rows, labels))
