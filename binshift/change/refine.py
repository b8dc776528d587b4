"""The refined detector: BinSeg proposes far too many changes, and the speaker models prune them.

The weakest boundaries go first. Each removal gives its neighbours a longer segment to compare, so
the hard decisions come last and see the most speech.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from binshift.activity.detectors import Vad
from binshift.change.binseg import WINDOW
from binshift.change.boundary_features import BoundaryFeatures
from binshift.change.scan import best_split
from binshift.change.speech import SHORTEST_SEGMENT, Speech, find_speech, propose
from binshift.change.tree import NODE, GainTree
from binshift.change.windows import in_windows
from binshift.core.arrays import FRAME_RATE, Floats, Ints
from binshift.embedding.speaker_model import SpeakerModels
from binshift.features.bandwidth import is_narrow
from binshift.features.mfcc import MfccSettings
from binshift.neural.classifier import Classifier
from binshift.recording import Recording

THRESHOLDS = [step / 4 for step in range(-8, 13)]  # the log-odds that a tree can be cut at
_STEPS = (-5.0, -4.0, -3.0, *THRESHOLDS)
_CONTEXT = 3 * FRAME_RATE  # to each side, for placing a change
_PLACING_CEPSTRA = 25
_REACH = 30

# The edges of all the segments, and the numbers of some -> the log-odds that each is a change
ScoreEdges = Callable[[Ints, Ints], Floats]


@dataclass(frozen=True, eq=False)
class ChangeFrontEnd:
    """The parts of a model that the change classifier's features come from."""

    vad: Vad
    speaker_models: SpeakerModels
    mfcc: MfccSettings

    def features(self, mfcc: Floats) -> BoundaryFeatures | None:
        """None if there is too little speech for a change."""
        speech = find_speech(mfcc, self.vad)
        if len(speech) < SHORTEST_SEGMENT:
            return None
        speaker_model = self.speaker_models(is_narrow(speech.mfcc[::10], self.mfcc))
        embed = partial(speaker_model.embedder.embed, Recording(speech.mfcc))
        return BoundaryFeatures(speech, embed, speaker_model.backend)


def refined_tree(mfcc: Floats, front: ChangeFrontEnd, classifier: Classifier) -> GainTree:
    """A tree like BinSeg's, whose gains are log-odds."""

    def find_nodes(start: int, end: int) -> np.ndarray:
        features = front.features(mfcc[start:end])
        if features is None:
            return np.empty(0, NODE)
        speech = features.speech
        nodes = prune(speech, lambda edges, chosen: classifier(features.at(edges, chosen)))
        return _place(nodes[nodes["path_gain"] > THRESHOLDS[0]], speech, mfcc[start:end])

    return GainTree(in_windows(find_nodes, len(mfcc), WINDOW, SHORTEST_SEGMENT), THRESHOLDS[0])


def prune(speech: Speech, score_edges: ScoreEdges) -> np.ndarray:
    """Raise a threshold in steps, and remove what falls under it. That is a node's gain."""
    edges = np.array([0, *propose(speech), len(speech)])
    log_odds = np.full(len(edges), np.inf)  # the two ends stay
    stale = np.arange(1, len(edges) - 1)
    nodes: list[tuple] = []
    for threshold in _STEPS:
        while True:
            if len(stale):
                log_odds[stale] = score_edges(edges, stale)
            weakest = (
                (log_odds < threshold)
                & (log_odds <= np.roll(log_odds, 1))
                & (log_odds < np.roll(log_odds, -1))
            )
            nodes += _nodes(edges, np.flatnonzero(weakest), threshold)
            beside = (np.roll(weakest, 1) | np.roll(weakest, -1))[~weakest]
            edges, log_odds, stale = (
                edges[~weakest],
                log_odds[~weakest],
                1 + np.flatnonzero(beside[1:-1]),
            )
            if not weakest.any():
                break
    nodes += _nodes(edges, np.arange(1, len(edges) - 1), np.inf)
    return np.sort(np.array(nodes, NODE), order="position")


def _nodes(edges: Ints, chosen: Ints, gain: float) -> Iterator[tuple]:
    return ((edges[n], edges[n - 1], edges[n + 1], gain, gain) for n in chosen)


def _place(nodes: np.ndarray, speech: Speech, mfcc: Floats) -> np.ndarray:
    """From positions in the speech to frames: a pause's middle, or the likeliest frame nearby."""
    pauses = speech.pauses(nodes["position"])
    nodes["position"] = speech.change_frames(nodes["position"])
    nodes["start"], nodes["end"] = (
        speech.frames[nodes["start"]],
        speech.frames[nodes["end"] - 1] + 1,
    )
    room = np.diff(nodes["position"], prepend=0, append=len(mfcc))
    reaches = np.minimum(np.minimum(room[:-1], room[1:]) // 2 - 1, _REACH)  # so the order holds
    for node, pause, reach in zip(nodes, pauses, reaches, strict=True):
        position = node["position"]
        side = min(position - node["start"], node["end"] - position, _CONTEXT)
        if pause <= _REACH and side >= 2 * _REACH and reach > 0:
            around = mfcc[position - side : position + side, :_PLACING_CEPSTRA]
            node["position"] += best_split(around, side - reach).position - side
    return nodes
