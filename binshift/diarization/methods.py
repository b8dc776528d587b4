"""The clustering methods that can be chosen by name. To add one, add a function to METHODS."""

from collections.abc import Callable

import numpy as np

from binshift.clustering.agglomerative import agglomerate, ahc
from binshift.clustering.labels import renumber
from binshift.clustering.linkages import AverageLinkage
from binshift.clustering.meanshift import FixedBandwidth, mean_shift
from binshift.clustering.scores import CosineScore
from binshift.clustering.spectral import spectral
from binshift.clustering.vbx import vbx
from binshift.core.arrays import Floats, Ints
from binshift.diarization.recording_plda import RecordingPlda
from binshift.diarization.settings import DiarizationSettings
from binshift.diarization.speaker_clustering import (
    Clusterer,
    CountModel,
    SpeakerCount,
    cluster_speakers,
)
from binshift.diarization.subsegments import Subsegments
from binshift.errors import BinshiftError

Method = Callable[[Subsegments, SpeakerCount, DiarizationSettings, CountModel], Ints]

_VBX_START = 0.3  # the mean cosine down to which AHC merges first
_VBX_LOOP = 0.6  # a subsegment is several times as long as the step of Landini et al. (2022)


def by_ahc(
    subsegments: Subsegments, count: SpeakerCount, settings: DiarizationSettings, _: CountModel
) -> Ints:
    """Average linkage on the cosine, as in Kaldi's recipes."""
    return _average_linkage(_centred(subsegments, settings), count, settings.baselines.ahc)


def by_mean_shift(
    subsegments: Subsegments, count: SpeakerCount, settings: DiarizationSettings, _: CountModel
) -> Ints:
    """With the cosine and a fixed bandwidth: the baseline of Salmun, Opher and Lapidot (2016)."""
    vectors, bandwidth = (
        _centred(subsegments, settings),
        FixedBandwidth(settings.baselines.meanshift),
    )
    return _within(
        count, mean_shift(vectors, CosineScore(), bandwidth, merge_distance=0.7), vectors
    )


def by_spectral(
    subsegments: Subsegments, count: SpeakerCount, settings: DiarizationSettings, _: CountModel
) -> Ints:
    vectors = _centred(subsegments, settings)
    labels = spectral(vectors, settings.baselines.spectral, count.minimum, count.maximum)
    return _within(count, labels, vectors)


def by_vbx(
    subsegments: Subsegments, count: SpeakerCount, settings: DiarizationSettings, _: CountModel
) -> Ints:
    """In the recording's spherical PLDA, where F_A allows for its correlated dimensions."""
    vectors, plda = _centred(subsegments, settings), settings.plda
    dim, within = vectors.shape[1], plda.within / subsegments.seconds.mean()
    x, phi = vectors * np.sqrt(dim / within), np.full(dim, plda.between / within)
    start = agglomerate(vectors, CosineScore(), _VBX_START)
    labels = vbx(x, phi, start, plda.dimension / dim, settings.baselines.vbx, _VBX_LOOP)
    return _within(count, labels, vectors)


METHODS: dict[str, Method] = {
    "default": cluster_speakers,
    "vbx": by_vbx,
    "spectral": by_spectral,
    "ahc": by_ahc,
    "meanshift": by_mean_shift,
}


def checked_labels(clusterer: Clusterer, subsegments: Subsegments, count: SpeakerCount) -> Ints:
    """A user's function may label with any numbers or names, and may ignore the count."""
    labels, size = np.asarray(clusterer(subsegments, count)), len(subsegments.seconds)
    if labels.shape != (size,) or labels.dtype.kind not in "biufU":
        found = f"{labels.dtype} of shape {labels.shape}"
        raise BinshiftError(
            f"the clustering must give a label for each of {size} rows, not {found}"
        )
    return _within(count, renumber(labels), subsegments.vectors)


def _centred(subsegments: Subsegments, settings: DiarizationSettings) -> Floats:
    return RecordingPlda(subsegments, settings.plda).vectors


def _within(count: SpeakerCount, labels: Ints, vectors: Floats) -> Ints:
    """Too many clusters are merged by average linkage; too few are made anew by it."""
    if labels.max() + 1 < count.minimum:
        return _average_linkage(vectors, count, -np.inf)
    if labels.max() >= (count.maximum or len(labels)):
        return ahc(AverageLinkage(vectors, CosineScore()), labels, np.inf, most=count.maximum).cut()
    return labels


def _average_linkage(vectors: Floats, count: SpeakerCount, threshold: float) -> Ints:
    linkage, singles = AverageLinkage(vectors, CosineScore()), np.arange(len(vectors))
    return ahc(linkage, singles, threshold, count.minimum, count.maximum).cut()
