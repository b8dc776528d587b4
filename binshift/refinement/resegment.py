"""Gives each frame of speech to a speaker, which moves boundaries and recovers short replies."""

from dataclasses import dataclass

import numpy as np

from binshift.arrays import Floats, Ints, Mask, Spans
from binshift.clustering.conversation import Grouping
from binshift.clustering.viterbi import viterbi
from binshift.embedding.frames import FrontEnd
from binshift.embedding.ubm import Ubm
from binshift.refinement.frame_scores import align, held_out_scores
from binshift.segmentation import Odds, Segmentation

NOBODY = -1
_PAUSE = 10  # frames
_USUAL_CHANGE = -1.5  # log-odds at which the costs hold as they stand
_LEAST_COST = 0.5
_RIVALS = 3
_WINDOW = 600  # pieces: enough speech to fit the models, and memory stays bounded


@dataclass(frozen=True)
class ResegmentSettings:
    passes: int = 1
    relevance: float = 64.0  # frames of a Gaussian at which MAP trusts them as much as the prior
    piece_weight: float = 4.0  # of a piece's scores from clustering, spread over its frames
    switch_cost: float = 10.0
    cut_cost: float = 7.0  # in place of switch_cost between two pieces
    pause_cost: float = 3.0  # and across a pause
    change_weight: float = 0.0  # of the turn detector's log-odds, taken off the first two costs


def resegment(
    mfcc: Floats,
    segmentation: Segmentation,
    grouping: Grouping,
    front: FrontEnd,
    ubm: Ubm,
    settings: ResegmentSettings,
) -> Ints:
    """The speaker of each frame, or NOBODY, from the pieces' labels and scores for each speaker."""
    labels, piece_scores = grouping
    result = np.full(len(mfcc), NOBODY)
    for window in np.array_split(np.arange(len(labels)), -(-len(labels) // _WINDOW)):
        pieces: Spans = segmentation.pieces[window]
        spoken = pieces[0, 0] + np.flatnonzero(segmentation.speech[pieces[0, 0] : pieces[-1, 1]])
        frames = front.sample(spoken)
        owner = np.searchsorted(pieces[:, 0], frames, "right") - 1
        present, start = np.unique(labels[window], return_inverse=True)
        path: Ints = start[owner]
        if len(present) > 1 and settings.passes:
            alignment = align(ubm, front.frames(mfcc, frames))
            sizes = np.bincount(owner, minlength=len(pieces))
            edges = np.append(0, np.cumsum(sizes))
            prior = piece_scores[window][:, present] / np.maximum(sizes, 1)[:, None]
            costs = _switch_costs(frames, owner, segmentation.odds, settings)
            rivals = _rivals(prior, start)
            for _ in range(settings.passes):
                clean = np.where(segmentation.overlap[frames], NOBODY, path)
                scores = held_out_scores(alignment, clean, rivals, edges, settings.relevance)
                path = viterbi(scores + settings.piece_weight * prior[owner], costs)
        result[spoken] = present[path][np.searchsorted((frames[1:] + frames[:-1]) / 2, spoken)]
    return result


def _rivals(prior: Floats, labels: Ints) -> Mask:
    """Who is worth scoring in each piece: its likeliest speakers, and its neighbours'."""
    rivals = prior >= np.sort(prior, axis=1)[:, -_RIVALS:][:, :1]
    pieces = np.arange(len(labels))
    for shift in range(-2, 3):
        rivals[pieces, labels.take(pieces + shift, mode="clip")] = True
    return rivals


def _switch_costs(
    frames: Ints, owner: Ints, odds: Odds | None, settings: ResegmentSettings
) -> Floats:
    costs = np.where(np.diff(owner, prepend=0) > 0, settings.cut_cost, float(settings.switch_cost))
    if odds:
        costs -= settings.change_weight * (odds.changing[frames] - _USUAL_CHANGE)
        costs = costs.clip(_LEAST_COST)
    costs[np.diff(frames, prepend=0) > _PAUSE] = settings.pause_cost
    return costs
