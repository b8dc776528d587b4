"""Speaker verification between two sets of speakers: the log-odds that a pair is one person.

The score of a pair is the cosine, after WCCN, in the band that both have. One room, one microphone
or an unfamiliar language raises every cosine, so no fixed threshold holds. As in adaptive score
normalisation, a pair is therefore scored against a cohort. Here that is the other speakers of the
two sets, who share the pair's conditions as no stored cohort could. Logistic regression weighs the
pair's cosine against the cohort's:

    log-odds(a, b) = weights · trial_features(a, b)
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from binshift.core.arrays import Floats, Mask
from binshift.embedding.backend import Backend
from binshift.speakers.embeddings import BandEmbeddings

THRESHOLD = float(np.log(5))  # log-odds: a wrong name or link costs as much as five missed ones


class SpeakerSet(NamedTuple):
    """The known people, or one recording's speakers. Sets of one size stack on a leading axis."""

    wide: Floats  # (speakers, dim), of unit length
    narrow: Floats
    is_narrow: Mask
    seconds: Floats
    own_cohort: Floats  # each one's mean cosine with the others of the set


class TrialFeatures(NamedTuple):
    """Each broadcasts to (a's speakers, b's speakers). A rival is a pair with one of the two."""

    bias: Floats
    cosine: Floats
    best_rival: Floats  # its cosine, from 0 up
    second_rival: Floats
    no_rival: Floats
    no_second_rival: Floats
    mean_rival: Floats  # the mean cosine of each one's rivals, summed
    own_cohort: Floats  # summed likewise
    brevity: Floats  # 1/√seconds, summed: noise in a short embedding lowers its cosines
    narrow: Floats
    two_bands: Floats  # only one is narrow-band, so they share no channel


@dataclass(frozen=True, eq=False)
class Verifier:
    wide: Backend
    narrow: Backend
    weights: Floats  # one for each of TrialFeatures

    def backend(self, narrow: bool) -> Backend:
        return self.narrow if narrow else self.wide

    def speaker_set(self, speakers: BandEmbeddings) -> SpeakerSet:
        wide = self.wide.normalise(speakers.wide).astype(np.float32)
        narrow = self.narrow.normalise(speakers.narrow).astype(np.float32)
        calls = speakers.is_narrow
        in_either_band = wide @ wide[~calls].sum(axis=0) + narrow @ narrow[calls].sum(axis=0)
        others = np.where(calls, narrow @ narrow.sum(axis=0), in_either_band) - 1
        return SpeakerSet(wide, narrow, calls, speakers.seconds, others / max(len(calls) - 1, 1))

    def log_odds(self, a: SpeakerSet, b: SpeakerSet) -> Floats:
        """(..., a's speakers, b's speakers)"""
        terms = zip(self.weights.astype(np.float32), trial_features(a, b), strict=True)
        return np.asarray(sum(weight * feature for weight, feature in terms))


def trial_features(a: SpeakerSet, b: SpeakerSet) -> TrialFeatures:
    def both(of_a: Floats | Mask, of_b: Floats | Mask) -> Floats:
        return np.add(of_a[..., :, None], of_b[..., None, :], dtype=np.float32)

    calls = both(a.is_narrow, b.is_narrow)
    cosine = np.where(calls, a.narrow @ b.narrow.mT, a.wide @ b.wide.mT)
    rivals = sum(cosine.shape[-2:]) - 2
    first_a, second_a, mean_a = _rest_of_row(cosine)
    first_b, second_b, mean_b = (rest.mT for rest in _rest_of_row(cosine.mT))
    return TrialFeatures(
        bias=np.ones(1, np.float32),
        cosine=cosine,
        best_rival=np.maximum(first_a, first_b),
        second_rival=np.maximum(np.minimum(first_a, first_b), np.maximum(second_a, second_b)),
        no_rival=np.full(1, rivals < 1, np.float32),
        no_second_rival=np.full(1, rivals < 2, np.float32),
        mean_rival=mean_a + mean_b,
        own_cohort=both(a.own_cohort, b.own_cohort),
        brevity=both(a.seconds.clip(1, 60) ** -0.5, b.seconds.clip(1, 60) ** -0.5),
        narrow=calls.clip(0, 1),
        two_bands=calls % 2,
    )


def _rest_of_row(scores: Floats) -> tuple[Floats, Floats, Floats]:
    """For each entry: the two largest of the others in its row, from 0 up, and their mean."""
    padded = np.concatenate([scores, np.zeros((*scores.shape[:-1], 3), scores.dtype)], axis=-1)
    third, second, first = np.split(np.sort(padded)[..., -3:], 3, axis=-1)
    return (
        np.where(scores >= first, second, first),
        np.where(scores >= second, third, second),
        (scores.sum(axis=-1, keepdims=True) - scores) / max(scores.shape[-1] - 1, 1),
    )
