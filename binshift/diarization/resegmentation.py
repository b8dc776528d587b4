"""Gives each frame of speech to a speaker, which moves boundaries and recovers short replies."""

import numpy as np

from binshift.clustering.viterbi import viterbi
from binshift.core.arrays import Floats, Ints, Mask, Spans
from binshift.core.threads import map_threads
from binshift.diarization.frame_scores import align, held_out_scores
from binshift.diarization.segmentation import Odds, Segmentation
from binshift.diarization.settings import ResegmentSettings
from binshift.embedding.frames import FrontEnd
from binshift.embedding.ubm import Ubm

NOBODY = -1
_PAUSE = 10  # frames
_USUAL_CHANGE = -1.5  # log-odds at which the costs hold as they stand
_LEAST_COST = 0.5
_RIVALS = 3
_WINDOW = 600  # subsegments: enough speech to fit the models, and memory stays bounded


def resegment(
    mfcc: Floats,
    segmentation: Segmentation,
    labels: Ints,
    subsegment_scores: Floats,
    front: FrontEnd,
    ubm: Ubm,
    settings: ResegmentSettings,
) -> Ints:
    """The speaker of each frame, or NOBODY, from the subsegments' labels and speaker scores."""
    result = np.full(len(mfcc), NOBODY, np.int32)

    def label(window: Ints) -> None:
        subsegments: Spans = segmentation.subsegments[window]
        spoken = subsegments[0, 0] + np.flatnonzero(
            segmentation.speech[subsegments[0, 0] : subsegments[-1, 1]]
        )
        frames = front.sample(spoken)
        owner = np.searchsorted(subsegments[:, 0], frames, "right") - 1
        present, start = np.unique(labels[window], return_inverse=True)
        path: Ints = start[owner]
        if len(present) > 1 and settings.passes:
            alignment = align(ubm, front.frames(mfcc, frames))
            sizes = np.bincount(owner, minlength=len(subsegments))
            edges = np.append(0, np.cumsum(sizes))
            prior = subsegment_scores[window][:, present] / np.maximum(sizes, 1)[:, None]
            costs = _switch_costs(frames, owner, segmentation.odds, settings)
            rivals = _rivals(prior, start)
            for _ in range(settings.passes):
                clean = np.where(segmentation.overlap[frames], NOBODY, path)
                scores = held_out_scores(alignment, clean, rivals, edges, settings.relevance)
                path = viterbi(scores + settings.subsegment_weight * prior[owner], costs)
        result[spoken] = present[path][np.searchsorted((frames[1:] + frames[:-1]) / 2, spoken)]

    list(map_threads(label, np.array_split(np.arange(len(labels)), -(-len(labels) // _WINDOW))))
    return result


def _rivals(prior: Floats, labels: Ints) -> Mask:
    """Who is worth scoring in each subsegment: its likeliest speakers, and its neighbours'."""
    rivals = prior >= np.sort(prior, axis=1)[:, -_RIVALS:][:, :1]
    subsegments = np.arange(len(labels))
    for shift in range(-2, 3):
        rivals[subsegments, labels.take(subsegments + shift, mode="clip")] = True
    return rivals


def _switch_costs(frames: Ints, owner: Ints, odds: Odds, settings: ResegmentSettings) -> Floats:
    costs = np.where(np.diff(owner, prepend=0) > 0, settings.cut_cost, float(settings.switch_cost))
    costs -= settings.change_weight * (odds.changing[frames] - _USUAL_CHANGE)
    costs = costs.clip(_LEAST_COST)
    costs[np.diff(frames, prepend=0) > _PAUSE] = settings.pause_cost
    return costs
