"""One label for a person in all the recordings of a collection: AHC on verification scores."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from binshift.clustering.agglomerative import ahc
from binshift.clustering.labels import mean_by_label, renumber
from binshift.clustering.linkages import Candidates
from binshift.core.arrays import Floats, Ints
from binshift.speakers.known import STRANGER
from binshift.speakers.verification import THRESHOLD, SpeakerSet, Verifier


def link(recordings: Sequence[SpeakerSet], people: Ints, verifier: Verifier) -> Ints:
    """A label from 0 for each speaker of each recording. No two of one recording get the same.

    `people` has a number for each speaker who is identified already, and STRANGER for the others.
    """
    scores = pair_log_odds(recordings, verifier)
    named = np.flatnonzero(people != STRANGER)
    scores[np.ix_(named, named)] = -np.inf
    labels = renumber(np.where(people == STRANGER, -1 - np.arange(len(people)), people))
    # Calibration assumes two recordings. With n, the prior odds of a pair fall by about n − 1.
    threshold = THRESHOLD + np.log(max(len(recordings) - 1, 1))
    return ahc(_MatrixAverageLinkage(scores), labels, threshold).cut()


def pair_log_odds(recordings: Sequence[SpeakerSet], verifier: Verifier) -> Floats:
    """(speakers, speakers), minus infinity within a recording.

    A pair's score depends on its two recordings alone, so adding another never changes it.
    """
    sizes = np.array([len(one.seconds) for one in recordings])
    firsts = np.cumsum(sizes) - sizes
    scores = np.full((sizes.sum(), sizes.sum()), -np.inf, np.float32)
    for size in np.unique(sizes):
        alike = np.flatnonzero(sizes == size)
        stacked = [np.stack(x) for x in zip(*(recordings[n] for n in alike.tolist()), strict=True)]
        for number, recording in enumerate(recordings[: alike[-1]]):
            later = slice(np.searchsorted(alike, number, "right"), None)
            others = SpeakerSet._make(column[later] for column in stacked)
            block = verifier.log_odds(recording, others).transpose(1, 0, 2)
            rows = slice(firsts[number], firsts[number] + sizes[number])
            columns = (firsts[alike[later], None] + np.arange(size)).ravel()
            scores[rows, columns] = block.reshape(sizes[number], -1)
            scores[columns, rows] = scores[rows, columns].T
    return scores


@dataclass(frozen=True, eq=False)
class _MatrixAverageLinkage:
    """Average linkage on a matrix. One pair at minus infinity keeps two clusters apart."""

    in_rounds: ClassVar[bool] = True
    scores: Floats

    def candidates(self, labels: Ints, active: Ints) -> Candidates:
        rows = np.flatnonzero(np.isin(labels, active))
        places = np.searchsorted(active, labels[rows])
        means = mean_by_label(mean_by_label(self.scores[np.ix_(rows, rows)], places).T, places)
        return active, active[means.argmax(axis=1)], means.max(axis=1)
