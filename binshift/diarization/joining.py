"""The last look at a recording's clusters, which decides how many people they are.

One person who changes tone or microphone can be further from themself than two sisters are from
each other. So the voices' likeness is only the first of several cues.
"""

import numpy as np

from binshift.clustering.labels import renumber, sum_by_label
from binshift.core.arrays import Floats, Ints, unit
from binshift.diarization.exchanges import exchange_evidence
from binshift.diarization.space import Space

_ESTABLISHED = 40.0  # seconds; more speech makes a speaker no more believable
_MOST = 0.75  # of a short clip's speech, in place of that
_FRINGE_SECONDS, _FRINGE_RATIO = 20.0, 4.0
_USUAL_CLARITY, _LEAST_CLARITY = 4.5, 3.0
_SURE_ODDS = 5.0  # log-odds beyond this count by their logarithm


def join_alike(
    space: Space, labels: Ints, between: Floats | None, fewest: int, most: int | None
) -> Ints:
    """Joins the likest two while they are over `alike`, or there are too many.

    `between` is the covariance of the training speakers' vectors, for `emphasis`.
    """
    settings, metric = space.settings, np.eye(space.vectors.shape[1])
    if between is not None:  # scaled so that a typical voice is as like itself as by the cosine
        metric += settings.emphasis * (between * np.trace(between) / (between**2).sum() - metric)
    for count in range(labels.max() + 1, fewest, -1):
        scores = _likeness(space, labels, metric) + _circumstances(space, labels)
        scores[np.triu_indices(count)] = -np.inf
        if scores.max() < settings.alike and count <= (most or count):
            break
        a, b = divmod(scores.argmax(), count)
        labels = renumber(np.where(labels == a, b, labels))
    return labels


def _likeness(space: Space, labels: Ints, metric: Floats) -> Floats:
    """Mostly without adaptation, which takes a monologue's voice off and leaves its moods.

    Voices unlike any in training all look alike, but in directions that `metric` counts little.
    """
    pieces, settings = space.pieces, space.settings
    means = unit(sum_by_label(pieces.vectors * pieces.seconds[:, None], labels))
    # Noise shortens a cosine, the more the less speech there is.
    means *= np.sqrt(1 + settings.noise / np.bincount(labels, pieces.seconds))[:, None]
    adapted = np.arcsinh(np.tril(space.odds(labels), -1) / _SURE_ODDS)
    return means @ metric @ means.T + settings.odds * adapted


def _circumstances(space: Space, labels: Ints) -> Floats:
    """What speaks for one person in each two clusters, other than their voices."""
    pieces, s = space.pieces, space.settings
    seconds = np.bincount(labels, pieces.seconds)
    # One odd sentence is likelier than a person who says nothing else.
    established = min(_ESTABLISHED, _MOST * seconds.sum())
    smaller, larger = np.minimum.outer(seconds, seconds), np.maximum.outer(seconds, seconds)
    cues = s.brevity * np.log(established / smaller).clip(0)
    # Whoever talks for minutes has moments of shouting or mumbling, enough to fill a cluster.
    # With nobody else there, a single odd sentence is such a moment.
    fringe = smaller if len(seconds) == 2 else smaller.clip(_FRINGE_SECONDS)
    cues += s.fringe * np.log(larger / fringe / _FRINGE_RATIO).clip(0, 1.5)
    # Parts of a person seldom add up to more than the most talkative one says.
    cues -= s.bulk * np.log(np.add.outer(seconds, seconds) / seconds.max()).clip(-1)
    # Among many speakers, some are alike by chance; a lone one's moods have no rival.
    cues += s.monologue if len(seconds) == 2 else -s.crowding * np.log(len(seconds) / 2)
    if pieces.changing is not None:
        cues += s.exchanges * exchange_evidence(pieces.joined, pieces.changing, labels)
    if pieces.clarity is not None:  # noise and echo make all voices alike
        clarity = np.bincount(labels, pieces.seconds * pieces.clarity) / seconds
        cues += s.clarity * (
            np.minimum.outer(clarity, clarity).clip(_LEAST_CLARITY) - _USUAL_CLARITY
        )
    return cues
