"""The refined detector: BinSeg proposes far too many changes, and the speaker models prune them.

The weakest boundaries go first. Each removal gives its neighbours a longer stretch to compare, so
the hard decisions come last and see the most speech.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

import numpy as np

from binshift.change.binseg import WINDOW
from binshift.change.boundary_features import BoundaryFeatures
from binshift.change.classifier import ChangeClassifier
from binshift.change.scan import best_split
from binshift.change.speech import SHORTEST_PIECE, Speech, find_speech, propose
from binshift.change.tree import NODE, GainTree
from binshift.change.windows import in_windows
from binshift.core.arrays import FRAME_RATE, Floats, Ints
from binshift.features.bandwidth import is_narrow

if TYPE_CHECKING:
    from binshift.model import Model

THRESHOLDS = [step / 4 for step in range(-8, 13)]  # the log-odds that a tree can be cut at
_BARS = (-5.0, -4.0, -3.0, *THRESHOLDS)
_CONTEXT = 3 * FRAME_RATE  # to each side, for placing a change
_PLACING_CEPSTRA = 25
_REACH = 30

# The edges of all the stretches, and the numbers of some -> the log-odds that each is a change
Weigh = Callable[[Ints, Ints], Floats]


def refined_tree(mfcc: Floats, model: Model, judge: ChangeClassifier) -> GainTree:
    """A tree like BinSeg's, whose gains are log-odds."""

    def find_nodes(start: int, end: int) -> np.ndarray:
        cues = listen(mfcc[start:end], model)
        if cues is None:
            return np.empty(0, NODE)
        nodes = prune(cues.speech, lambda edges, chosen: judge(cues.at(edges, chosen)))
        return _place(nodes[nodes["path_gain"] > THRESHOLDS[0]], cues.speech, mfcc[start:end])

    return GainTree(in_windows(find_nodes, len(mfcc), WINDOW, SHORTEST_PIECE), THRESHOLDS[0])


def listen(mfcc: Floats, model: Model) -> BoundaryFeatures | None:
    """None if there is too little speech for a change."""
    speech = find_speech(mfcc, model.detector)
    if len(speech) < SHORTEST_PIECE:
        return None
    return BoundaryFeatures(
        speech, model.speaker_model(is_narrow(speech.mfcc[::10], model.settings.mfcc))
    )


def prune(speech: Speech, weigh: Weigh) -> np.ndarray:
    """Raise a bar step by step, and remove what falls under it. A node's gain is that bar."""
    edges = np.array([0, *propose(speech), len(speech)])
    odds = np.full(len(edges), np.inf)  # the two ends stay
    stale = np.arange(1, len(edges) - 1)
    nodes: list[tuple] = []
    for bar in _BARS:
        while True:
            if len(stale):
                odds[stale] = weigh(edges, stale)
            weakest = (odds < bar) & (odds <= np.roll(odds, 1)) & (odds < np.roll(odds, -1))
            nodes += _nodes(edges, np.flatnonzero(weakest), bar)
            beside = (np.roll(weakest, 1) | np.roll(weakest, -1))[~weakest]
            edges, odds, stale = edges[~weakest], odds[~weakest], 1 + np.flatnonzero(beside[1:-1])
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
