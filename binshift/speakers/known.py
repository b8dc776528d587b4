"""Open-set identification: which clusters are known people, and splits and merges that follow."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from binshift.clustering.labels import renumber
from binshift.core.arrays import Floats, Ints, Mask, unit
from binshift.errors import BinshiftError
from binshift.speakers.embeddings import BandEmbeddings
from binshift.speakers.verification import THRESHOLD, SpeakerSet, Verifier
from binshift.turns import stranger_names

STRANGER = -1
MAX_PAIRS = 50_000_000  # of a cluster and a known person; they are scored at once
_REFINEMENTS = 3
_SHORTEST_PART = 3.0  # seconds, of a cluster that is split


@dataclass(frozen=True, eq=False)
class KnownSpeakers:
    names: list[str]
    embeddings: BandEmbeddings  # a row for each name
    verifier: Verifier
    fingerprint: str = ""  # changes with the samples and their names

    def __len__(self) -> int:
        return len(self.names)

    @cached_property
    def people(self) -> SpeakerSet:
        return self.verifier.speaker_set(self.embeddings)

    def log_odds(self, clusters: BandEmbeddings) -> Floats:
        """(clusters, people), for the clusters of one recording or pool."""
        if len(clusters.seconds) * len(self) > MAX_PAIRS:
            raise BinshiftError(
                f"{len(clusters.seconds):,} speakers and {len(self):,} known people make more "
                f"than {MAX_PAIRS:,} pairs; split the input or the folder of voices"
            )
        return self.verifier.log_odds(self.verifier.speaker_set(clusters), self.people)


def name_all(labels: Sequence[int], names: Mapping[int, str], known: Iterable[str]) -> list[str]:
    """Each label's entry in `names`, or else a stranger's number, in order of appearance."""
    unused = stranger_names(known)
    found = {label: names.get(label) or next(unused) for label in dict.fromkeys(labels)}
    return [found[label] for label in labels]


def identify(log_odds: Floats, fewest: int = 1) -> Ints:
    """A person or STRANGER for each cluster. Some may share a person, while `fewest` are left."""
    people = np.full(len(log_odds), STRANGER)
    best, spare, taken = log_odds.max(axis=1, initial=-np.inf), len(log_odds) - fewest, set()
    for cluster in np.argsort(-best, kind="stable")[: (best > THRESHOLD).sum()]:
        person = log_odds[cluster].argmax()
        if person not in taken or spare > 0:
            spare -= person in taken
            people[cluster] = person
            taken.add(person)
    return people


def recognise(
    known: KnownSpeakers,
    items: BandEmbeddings,
    labels: Ints,
    fewest: int = 1,
    most: int | None = None,
) -> tuple[Ints, dict[int, str]]:
    """New labels for clustered subsegments or clips, and the names of the known people's labels."""
    start = split = renumber(labels)
    while (finer := _split_clusters(known, items, split)).max() > split.max():
        split = finer
    for labels in (split, start):  # without the splits, if they leave too many speakers
        people = identify(known.log_odds(items.pooled(labels)), fewest)[labels]
        joined = renumber(np.where(people == STRANGER, len(known) + labels, people))
        if most is None or joined.max() < most:
            break
    named = zip(joined.tolist(), people.tolist(), strict=True)
    return joined, {label: known.names[person] for label, person in named if person != STRANGER}


def _split_clusters(known: KnownSpeakers, items: BandEmbeddings, labels: Ints) -> Ints:
    """Cut each cluster between the two people whom its items are most like.

    A cut stands if each part is accepted as one person, and rejected as the other part's.
    """
    if len(known) < 2:
        return labels
    clusters = np.split(np.argsort(labels, kind="stable"), np.cumsum(np.bincount(labels))[:-1])
    proposed = labels.copy()
    cut: list[int] = []
    for cluster, rows in enumerate(clusters):
        if (seconds := items.seconds[rows]).sum() < 2 * _SHORTEST_PART:
            continue
        own, people = known.verifier.speaker_set(items.part(rows)), known.people
        in_band = (own.narrow, people.narrow) if own.is_narrow.any() else (own.wide, people.wide)
        moved = _second_person(*in_band, seconds)
        if min(seconds[moved].sum(), seconds[~moved].sum()) >= _SHORTEST_PART:
            proposed[rows[moved]] = len(clusters) + len(cut)
            cut.append(cluster)
    if not cut:
        return labels
    log_odds = known.log_odds(items.pooled(proposed))
    parts = np.stack([cut, len(clusters) + np.arange(len(cut))])
    chosen = log_odds[parts].argmax(axis=-1)
    stands = ((log_odds[parts, chosen] > THRESHOLD) & (log_odds[parts, chosen[::-1]] < 0)).all(
        axis=0
    )
    return renumber(np.where(np.isin(proposed, parts[1, stands]), proposed, labels))


def _second_person(vectors: Floats, people: Floats, seconds: Floats) -> Mask:
    """2-means, from the person nearest the items and the one who adds most to their cosines."""
    cosines = vectors @ people.T
    first = (seconds @ cosines).argmax()
    second = (seconds @ (cosines - cosines[:, [first]]).clip(0)).argmax()
    moved = cosines[:, second] > cosines[:, first]
    for _ in range(_REFINEMENTS):
        moved = vectors @ (unit(seconds * moved @ vectors) - unit(seconds * ~moved @ vectors)) > 0
    return moved
