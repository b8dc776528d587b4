"""Reclusters the summary as speech comes in, and maps the clusters to the speakers so far.

The clusterer sees the latest subsegments beside those of the few speakers nearest to them, so its
work depends neither on the length of the stream nor on the number of speakers.
"""

from dataclasses import replace
from operator import attrgetter

import numpy as np

from binshift.core.arrays import Ints, Mask
from binshift.diarization.speaker_clustering import SpeakerCount
from binshift.diarization.subsegments import Subsegments
from binshift.model import Model
from binshift.scoring.assignment import best_pairs
from binshift.streaming.subsegmenter import Subsegment
from binshift.streaming.summary import MAX_SPEAKERS, Summary, is_telephone, total_seconds

_SAMPLE = 120  # subsegments in one clustering
# Up to so many speakers are all in it, and of more only so many: a crowd's nearest are alike.
_FEW, _RIVALS = 6, 3
_OVERHEAD = 60  # a clustering's fixed cost, in subsegments
_ALLOWANCE = 0.6  # subsegments that may be clustered for each frame
_MOST_SAVED = 3 * (_SAMPLE + _OVERHEAD)
_DECAY, _LEAST_VOTE = 0.5, 1e-3  # of the earlier clusterings' votes, at each new one
_TELEPHONE_SECONDS = 2.0  # of a speaker, from which on the clustering is in their band
_LEAST_CHANGES = 2  # that one more cluster must explain


class OnlineClusterer:
    def __init__(self, model: Model, count: SpeakerCount) -> None:
        settings, eagerness = model.settings.diarization, model.settings.stream.eagerness
        eager = replace(
            settings.count,
            threshold=settings.count.threshold + eagerness,
            call=max(settings.count.call - eagerness, 0),  # the two don't add up
        )
        self._model, self._count = model.with_diarization(replace(settings, count=eager)), count
        self.summary = Summary()
        self.narrow = False
        self.rivals: list[int] = []  # the speakers in the last clustering
        self._numbered = 1  # speakers so far
        self._fewest = 1  # speakers, after a split
        self._saved = float(_MOST_SAVED)  # of the allowance
        self._urgent = self._stale = False

    def push(self, recent: list[Subsegment], frames: int, urgent: bool, last: bool) -> None:
        """Sets each subsegment's `speaker`. It is `urgent` where a turn has ended."""
        self._saved = min(self._saved + _ALLOWANCE * frames, _MOST_SAVED)
        if new := [one for one in recent if one.speaker < 0]:
            self._assign(new)
            self._stale = True
            urgent |= len({one.speaker for one in recent[-len(new) - 1 :]}) > 1
        self._urgent = self._stale and (self._urgent or urgent)
        size = min(sum(map(len, self.summary.speakers.values())), _SAMPLE)
        due = self._saved >= (size + _OVERHEAD if self._urgent else _MOST_SAVED)
        if self._stale and size and (due or last):
            self._saved -= size + _OVERHEAD
            self._urgent = self._stale = False
            self._recluster(recent)

    def _assign(self, new: list[Subsegment]) -> None:
        """Until the next clustering, a subsegment goes to the nearest speaker."""
        speakers = [0] * len(new)
        if heard := list(self.summary.speakers):
            speakers = [
                heard[n] for n in self.summary.similarities(new, self.narrow).argmax(axis=1)
            ]
        self.summary.file(new, speakers)

    def _recluster(self, recent: list[Subsegment]) -> None:
        rivals = self.rivals = self._nearest(recent)
        sample = sorted({*self.summary.sample(rivals, _SAMPLE), *recent}, key=attrgetter("number"))
        groups = [self.summary.speakers[speaker] for speaker in rivals]
        self.narrow = is_telephone(sample) or any(
            is_telephone(own) and total_seconds(own) > _TELEPHONE_SECONDS for own in groups
        )
        sample = [one for one in sample if self.narrow in one.vectors]
        labels = self._cluster(sample, absent=len(self.summary.speakers) - len(rivals))
        speakers = self._match(sample, labels)
        for one, label in zip(sample, labels.tolist(), strict=True):
            one.votes = {s: _DECAY * v for s, v in one.votes.items() if v > _LEAST_VOTE}
            one.votes[speakers[label]] = one.votes.get(speakers[label], 0) + 1
        self.summary.file(sample, [max(one.votes, key=one.votes.__getitem__) for one in sample])

    def _cluster(self, sample: list[Subsegment], absent: int) -> Ints:
        """A given count is not forced, as some may not have spoken yet. While fewer are found, one
        more cluster stays if it explains most of the changes that were heard within clusters."""
        cluster, subsegments = self._model.clusterer, self._columns(sample)
        most = min((self._count.maximum or MAX_SPEAKERS + 1) - absent, len(sample))
        labels = cluster(subsegments, SpeakerCount(min(max(self._fewest - absent, 1), most), most))
        found = int(labels.max()) + 1
        if found >= min(self._count.minimum - absent, most):
            return labels
        heard = (np.array([(one.odds or 0) > 0 for one in sample]) & _adjacent(sample))[1:]
        if (unexplained := np.sum(np.diff(labels)[heard] == 0)) < _LEAST_CHANGES:
            return labels
        self._saved -= len(sample) + _OVERHEAD
        finer = cluster(subsegments, SpeakerCount(found + 1, found + 1))
        explained = unexplained - np.sum(np.diff(finer)[heard] == 0)
        if explained < max(_LEAST_CHANGES, unexplained / 2):
            return labels
        self._fewest = found + absent + 1
        return finer

    def _nearest(self, recent: list[Subsegment]) -> list[int]:
        speakers = np.array(list(self.summary.speakers))
        if len(speakers) <= _FEW:
            return speakers.tolist()
        nearness = self.summary.similarities(recent[-3:], self.narrow).max(axis=0)
        nearness += 2 * np.isin(speakers, [one.speaker for one in recent])
        return speakers[np.argsort(-nearness)[:_RIVALS]].tolist()

    def _columns(self, sample: list[Subsegment]) -> Subsegments:
        rows = [(one.vectors[self.narrow], one.seconds, *one.traits) for one in sample]
        subsegments = Subsegments._make(map(np.array, zip(*rows, strict=True)))
        subsegments.joined[~_adjacent(sample)] = 0
        subsegments.narrow[:] = self.narrow
        return subsegments

    def _match(self, sample: list[Subsegment], labels: Ints) -> list[int]:
        """A speaker for each cluster: the pairing that keeps most seconds with their speakers."""
        votes = [one.votes or {one.speaker: 1.0} for one in sample]
        column = {speaker: n for n, speaker in enumerate(sorted(set().union(*votes)))}
        shared = np.zeros((labels.max() + 1, len(column)))
        for one, own, label in zip(sample, votes, labels.tolist(), strict=True):
            for speaker, vote in own.items():
                shared[label, column[speaker]] += one.seconds * vote
        candidates = list(column)
        paired = {
            r: candidates[c] for r, c in zip(*best_pairs(shared), strict=True) if shared[r, c]
        }
        for cluster in range(len(shared)):
            if cluster not in paired:
                paired[cluster] = self._new_speaker(set(paired.values()))
        return [paired[cluster] for cluster in range(len(shared))]

    def _new_speaker(self, taken: set[int]) -> int:
        """Once the numbers have run out, that of a speaker whom no cluster stands for any more."""
        if self._numbered == self._count.maximum:
            absent = self.summary.speakers.keys() - self.rivals
            return min(set(range(self._numbered)) - taken - absent)
        self._numbered += 1
        return self._numbered - 1


def _adjacent(sample: list[Subsegment]) -> Mask:
    """Whether each subsegment followed the one before it in the stream too."""
    return np.diff([one.number for one in sample], prepend=-2) == 1
