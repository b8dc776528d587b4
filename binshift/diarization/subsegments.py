"""What clustering knows of a recording: a speaker embedding and a few numbers a subsegment."""

from typing import NamedTuple

import numpy as np

from binshift.core.arrays import FRAME_RATE, Floats, Ints, Mask, Spans, lengths
from binshift.diarization.segmentation import Segmentation
from binshift.embedding.embedder import spoken_frames

MOST_SECONDS = 3.0  # a longer subsegment's vector is no more reliable
_PARTING_PAUSE = 30  # frames; after this long the next speaker is anyone's guess
_OVERLAP_WORTH = 0.1  # of a frame of one voice, in a subsegment's length
_START = np.arange(-4, 4)  # the frames in which a change counts for a subsegment
CEPSTRA = 13  # from c0
_CLARITY = (-2, 6)  # log-odds of speech


class Subsegments(NamedTuple):
    """A row for each, in order of time."""

    vectors: Floats  # of unit length
    seconds: Floats  # of speech that the vector is from
    joined: Floats  # 1 where it follows the one before without a pause, 0 after a long one
    changing: Floats  # the log-odds of a speaker change where it starts
    clarity: Floats  # its mean log-odds of speech
    narrow: Mask  # whether its vector is the telephone band's
    spectra: Floats  # its mean of the first cepstra, which the channel moves more than the voice
    covariances: Floats  # two: of those from c1, and of their deltas. The channel hardly moves them

    def part(self, chosen: Ints | Mask) -> Subsegments:
        return Subsegments._make(column[chosen] for column in self)


def describe_subsegments(
    mfcc: Floats, segmentation: Segmentation, vectors: Floats, narrow: Mask
) -> Subsegments:
    speech, spans, odds = segmentation.speech, segmentation.subsegments, segmentation.odds

    def total(values: Floats | Mask) -> Floats:
        counted = np.append(values * speech, False).astype(np.float32, copy=False)
        return np.add.reduceat(counted, spans.ravel())[::2].astype(float) * (lengths(spans) > 0)

    spoken = total(speech).clip(1)
    changing = odds.changing.take(spans[:, :1] + _START, mode="clip").max(axis=1)
    clarity = total(odds.speaking.clip(*_CLARITY)) / spoken
    spoken -= (1 - _OVERLAP_WORTH) * total(segmentation.overlap)
    pauses = spans[:, 0] - np.append(0, spans[:, 1])[:-1]
    joined = np.interp(pauses, [0, _PARTING_PAUSE], [1, 0])
    seconds = np.minimum(spoken / FRAME_RATE, MOST_SECONDS)
    moments = _cepstral_moments(mfcc, spans, speech & ~segmentation.overlap)
    return Subsegments(vectors, seconds, joined, changing, clarity, narrow, *moments)


def _cepstral_moments(mfcc: Floats, spans: Spans, clean: Mask) -> tuple[Floats, Floats]:
    """Each subsegment's `spectra` and `covariances`, from every second frame of one voice."""
    means = np.zeros((len(spans), CEPSTRA), np.float32)
    covariances = np.zeros((len(spans), 2, CEPSTRA - 1, CEPSTRA - 1), np.float32)
    for n, (start, end) in enumerate(spans.tolist()):
        if len(cepstra := mfcc[spoken_frames(start, end, clean)[::2], :CEPSTRA]):
            means[n] = cepstra.sum(axis=0) / len(cepstra)
            centred = cepstra[:, 1:] - means[n, 1:]
            for kind, rows in enumerate([centred, centred[2:] - centred[:-2]]):
                covariances[n, kind] = rows.T @ rows / max(len(rows), 1)
    return means, covariances
