"""Labelled subsegments to train and tune the count on, and many conversations cut from each."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from binshift.clustering.labels import mean_by_label, renumber, sum_by_label
from binshift.core.arrays import FRAME_RATE, Floats, Ints, Mask, count_in, unit
from binshift.diarization.segmentation import Segmentation
from binshift.diarization.subsegments import (
    MOST_SECONDS,
    Subsegments,
    describe_subsegments,
)
from binshift.model import Model
from binshift.pipeline import embed_by_band, narrow_speakers
from binshift.recording import Recording
from binshift.training.simulation.tones import with_random_channel, with_tones
from binshift.turns import Turns

LEAST_SECONDS = 1.0  # whoever says less can't be found, and isn't counted
_COUNTS = (1, 1, 2, 2, 2, 3, 3, 4, 5, 6, 8, 20)
_SHORTEST = 6  # subsegments


class CountExample(NamedTuple):
    subsegments: Subsegments
    truth: Floats  # (subsegments, speakers): the seconds that each speaks in each

    @property
    def num_speakers(self) -> int:
        return max(1, int((self.truth.sum(axis=0) > LEAST_SECONDS).sum()))


def count_examples(
    recording: Recording, reference: Turns, model: Model, rng: np.random.Generator
) -> Iterator[CountExample]:
    """The conversation as it is, through a random channel, and with changes of tone as well.

    The reference says who is a caller, so the examples don't depend on an earlier count model.
    """
    segmentation = model.segmenter.segment(recording)
    if len(spans := segmentation.subsegments) < 2:
        return
    truth = _spoken_seconds(segmentation, reference)
    who = renumber(truth.argmax(axis=1))
    narrow = narrow_speakers(recording, segmentation, who, model)
    narrow |= model.is_narrow(recording.mfcc, segmentation.speech)
    vectors = embed_by_band(recording, segmentation, narrow, model)
    plain = describe_subsegments(recording.mfcc, segmentation, vectors, narrow)
    yield CountExample(plain, truth)
    toned = with_tones(recording.mfcc, spans, who, rng.uniform(0.05, 0.25), rng)
    for mfcc, decibels in (recording.mfcc, rng.uniform(3, 9)), (toned, rng.uniform(0, 6)):
        augmented = replace(recording, mfcc=with_random_channel(mfcc, decibels, rng))
        vectors = embed_by_band(augmented, segmentation, narrow, model)
        if rng.random() < 0.5:  # what no equaliser undoes moves all the vectors one way
            vectors = unit(vectors + rng.uniform(0, 0.4) * unit(rng.normal(size=vectors.shape[1:])))
        yield CountExample(describe_subsegments(mfcc, segmentation, vectors, narrow), truth)


def excerpt(example: CountExample, rng: np.random.Generator) -> CountExample:
    """Some of the speakers, at times with lopsided shares, for a part of the time."""
    truth = example.truth
    who, speakers = truth.argmax(axis=1), truth.shape[1]
    present = rng.choice(speakers, min(speakers, rng.choice(_COUNTS)), replace=False)
    shares = np.zeros(speakers)
    shares[present] = 1
    if rng.random() < 0.4:
        shares[present[1:]] = rng.uniform(0.1, 1, len(present) - 1) ** 2
    turns = _turn_numbers(who)
    kept = rng.random(turns[-1] + 1)[turns] < shares[who]
    for speaker in np.setdiff1d(np.intersect1d(present, who), who[kept]):  # each keeps a turn
        kept |= turns == rng.choice(turns[who == speaker])
    rows = np.flatnonzero(kept & _free_of(truth, shares == 0))
    if len(rows) < _SHORTEST:
        return example
    if rng.random() < 0.5:
        size = round(np.exp(rng.uniform(np.log(_SHORTEST), np.log(len(rows)))))
        rows = rows[rng.integers(len(rows) - size + 1) :][:size]
    return _part(example, rows, shares > 0)


def coarsened(example: CountExample) -> CountExample:
    """With longer subsegments and so cleaner vectors, as other segmenters and embedders give."""
    subsegments, truth = example
    starts = np.diff(_turn_numbers(truth.argmax(axis=1)), prepend=-1) > 0
    starts |= subsegments.joined == 0
    starts |= np.diff(np.cumsum(subsegments.seconds) // 5, prepend=0) > 0
    groups = np.cumsum(starts) - 1
    coarse = subsegments.part(starts)._replace(
        vectors=unit(mean_by_label(subsegments.vectors, groups, subsegments.seconds)),
        spectra=mean_by_label(subsegments.spectra, groups, subsegments.seconds),
        covariances=mean_by_label(subsegments.covariances, groups, subsegments.seconds),
        seconds=np.bincount(groups, subsegments.seconds).clip(max=MOST_SECONDS),
    )
    return CountExample(coarse, sum_by_label(truth, groups))


def _spoken_seconds(segmentation: Segmentation, reference: Turns) -> Floats:
    speech, spans = segmentation.speech, segmentation.subsegments
    frames = np.zeros((len(spans), max(1, len(reference.speakers))))
    for column, speaker in enumerate(reference.speakers):
        frames[:, column] = count_in(speech & (reference.speaking(len(speech), speaker) > 0), spans)
    return frames / FRAME_RATE


def _free_of(truth: Floats, speakers: Mask) -> Mask:
    return truth[:, speakers].sum(axis=1) <= 0.2 * truth.sum(axis=1)


def _part(example: CountExample, rows: Ints, speakers: Mask) -> CountExample:
    part, truth = example.subsegments.part(rows), example.truth[rows]
    resumed = (np.diff(rows, prepend=0) > 1) & (np.diff(truth.argmax(axis=1), prepend=-1) == 0)
    part.joined[resumed] = 0  # where another's turn was, the speaker pauses
    return CountExample(part, truth[:, speakers])


def _turn_numbers(who: Ints) -> Ints:
    return np.cumsum(np.diff(who, prepend=who[0]) != 0)
