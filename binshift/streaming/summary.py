"""A bounded summary of all that a stream has heard: each speaker's latest subsegments."""

from collections.abc import Iterable, Sequence
from operator import attrgetter

import numpy as np

from binshift.core.arrays import Floats, unit
from binshift.speakers.embeddings import BandEmbeddings
from binshift.streaming.subsegmenter import Subsegment

MAX_SPEAKERS = 500  # past this, the one who has been silent longest is forgotten
CAPACITY = 2000  # subsegments; past this, the speaker who has most loses the oldest
_MOST_OF_ONE = 100
_NARROW_SHARE = 0.75  # of speech; a wide-band subsegment without a fricative can seem narrow

_in_time = attrgetter("number")


class Summary:
    def __init__(self) -> None:
        self.speakers: dict[int, list[Subsegment]] = {}  # each in order of time
        self._centroids: dict[bool, dict[int, Floats]] = {False: {}, True: {}}

    def file(self, subsegments: Iterable[Subsegment], speakers: Iterable[int]) -> None:
        """Add subsegments to these speakers, or move them there. An open one is not kept."""
        changed = set()
        for subsegment, speaker in zip(subsegments, speakers, strict=True):
            if not subsegment.closed:
                subsegment.speaker = speaker
                continue
            own = self.speakers.get(subsegment.speaker, [])
            if subsegment in own:
                if subsegment.speaker == speaker:
                    continue
                own.remove(subsegment)
                changed.add(subsegment.speaker)
            subsegment.speaker = speaker
            self.speakers.setdefault(speaker, []).append(subsegment)
            changed.add(speaker)
        for speaker in changed:
            self._keep(speaker, sorted(self.speakers[speaker], key=_in_time)[-_MOST_OF_ONE:])
        while len(self.speakers) > MAX_SPEAKERS:
            self._keep(min(self.speakers, key=lambda s: self.speakers[s][-1].number), [])
        for _ in range(sum(map(len, self.speakers.values())) - CAPACITY):
            largest = max(self.speakers, key=lambda s: len(self.speakers[s]))
            self._keep(largest, self.speakers[largest][1:])

    def similarities(self, subsegments: Sequence[Subsegment], narrow: bool) -> Floats:
        """(subsegments, speakers): the cosine with each speaker's mean embedding."""
        centroids = self._centroids[narrow]
        for speaker in self.speakers.keys() - centroids.keys():
            own = self.speakers[speaker]
            centroids[speaker] = unit(_mean(own, [one.vectors[narrow] for one in own]))
        vectors = np.array([one.vectors[narrow] for one in subsegments])
        return vectors @ np.array([centroids[speaker] for speaker in self.speakers]).T

    def embeddings(self, speakers: Sequence[int]) -> BandEmbeddings:
        groups = [self.speakers[speaker] for speaker in speakers]
        wide, narrow = (
            [_mean(own, [one.raw[band] for one in own]) for own in groups] for band in (False, True)
        )
        columns = wide, narrow, list(map(is_telephone, groups)), list(map(total_seconds, groups))
        return BandEmbeddings(*map(np.array, columns))

    def sample(self, speakers: Sequence[int], size: int) -> list[Subsegment]:
        """At most `size` of these speakers' latest subsegments, as evenly shared as can be."""
        chosen: list[Subsegment] = []
        for done, own in enumerate(sorted((self.speakers[s] for s in speakers), key=len)):
            chosen += own[-max((size - len(chosen)) // (len(speakers) - done), 1) :]
        return chosen

    def _keep(self, speaker: int, subsegments: list[Subsegment]) -> None:
        self.speakers[speaker] = subsegments
        if not subsegments:
            del self.speakers[speaker]
        for centroids in self._centroids.values():
            centroids.pop(speaker, None)


def _mean(subsegments: Sequence[Subsegment], rows: list[Floats]) -> Floats:
    seconds = np.array([one.seconds for one in subsegments], np.float32)
    return seconds @ np.array(rows) / seconds.sum()


def total_seconds(subsegments: Sequence[Subsegment]) -> float:
    return sum(one.seconds for one in subsegments)


def is_telephone(subsegments: Sequence[Subsegment]) -> bool:
    return sum(one.seconds * (one.narrow - _NARROW_SHARE) for one in subsegments) > 0
