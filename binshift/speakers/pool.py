"""The default clusterer for a pool of clips: one setting, however many speakers there are.

Mean shift finds small, pure clusters. Then, in rounds, clips are reassigned, AHC merges the parts
of a session and then the sessions of a speaker, and PLDA and the size prior are fitted to the pool.
"""

import numpy as np

from binshift.clustering.agglomerative import ahc
from binshift.clustering.overcluster import find_duplicates, in_cells, over_cluster
from binshift.clustering.scores import EuclideanScore, PldaScore
from binshift.core.arrays import Floats, Ints
from binshift.speakers.clips import Clips, adapt, clip_weights, reassign
from binshift.speakers.sessions import same_session, same_speaker
from binshift.speakers.settings import PoolBandSettings
from binshift.speakers.size_prior import SizePrior, WithSizePrior

START_NEIGHBOURS = 5
START_MERGE_DISTANCE = 0.45
ROUNDS = 4
LEAST_CORRELATION = 0.1  # of two sessions of one speaker, whatever the sizes suggest
DUPLICATE = 0.2  # of the squared distance expected between two clips of one speaker


def cluster_pool(
    vectors: Floats,
    psi: Floats,
    settings: PoolBandSettings,
    seconds: Floats | None = None,
    num_speakers: int | None = None,
) -> Ints:
    """A speaker for each vector in PLDA's diagonal space, numbered in order of appearance.

    Copies of a clip are no new evidence, so they count once, and get one speaker.
    """
    firsts, copies = find_duplicates(vectors, EuclideanScore(), -DUPLICATE * 2 * len(psi))
    if len(firsts) < 2:
        return copies
    weights = np.ones(len(vectors), np.float32) if seconds is None else clip_weights(seconds)
    given = Clips(np.asarray(vectors, np.float32), weights, psi)[firsts]
    labels = sessions = in_cells(given.vectors, lambda cell: _first_sessions(given[cell], settings))
    for _ in range(ROUNDS):
        clips = adapt(given, labels)
        labels = _find_sessions(clips, labels, SizePrior.fit(labels), settings)
        labels = _find_speakers(clips, labels, settings)
    clips = adapt(given, labels)
    labels = _reassign(clips, labels, SizePrior.fit(labels), settings)
    if num_speakers is not None:
        # AHC can't split, so it starts from the speakers, the sessions or the single clips.
        starts = labels, sessions, np.arange(len(labels))
        start = next((start for start in starts if start.max() + 1 >= num_speakers), starts[-1])
        prior, sizes = SizePrior.fit(labels), np.bincount(start)
        linkage = WithSizePrior(same_speaker(clips, start), prior, settings.speaker_prior, sizes)
        labels = ahc(linkage, np.arange(len(sizes)), fewest=num_speakers).cut()[start]
    return labels[copies]


def _first_sessions(clips: Clips, settings: PoolBandSettings) -> Ints:
    score = PldaScore(clips.psi)
    labels = over_cluster(clips.vectors, score, START_NEIGHBOURS, START_MERGE_DISTANCE)
    return _find_sessions(clips, labels, SizePrior(), settings)


def _reassign(clips: Clips, labels: Ints, prior: SizePrior, settings: PoolBandSettings) -> Ints:
    bonus = settings.session_prior * float(prior.log_odds(1, prior.mean))
    return reassign(clips, labels, settings.session_threshold - bonus)


def _find_sessions(
    clips: Clips, labels: Ints, prior: SizePrior, settings: PoolBandSettings
) -> Ints:
    labels = _reassign(clips, labels, prior, settings)
    sizes = np.bincount(labels)
    linkage = WithSizePrior(same_session(clips, labels), prior, settings.session_prior, sizes)
    return ahc(linkage, np.arange(len(sizes)), settings.session_threshold).cut()[labels]


def _find_speakers(clips: Clips, labels: Ints, settings: PoolBandSettings) -> Ints:
    # The more other speakers there are, the closer the nearest of them comes by chance.
    threshold = settings.speaker_threshold + settings.crowding * np.log(labels.max(initial=1))
    prior, sizes, most = SizePrior.fit(labels), np.bincount(labels), threshold - LEAST_CORRELATION
    linkage = WithSizePrior(same_speaker(clips, labels), prior, settings.speaker_prior, sizes, most)
    return ahc(linkage, np.arange(len(sizes)), threshold).cut()[labels]
