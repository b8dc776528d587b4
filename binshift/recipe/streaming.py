"""Runs the stream on stored features, and measures its events."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict

import numpy as np

from binshift.change.settings import StreamSettings
from binshift.core.arrays import Floats
from binshift.diarization.speaker_clustering import SpeakerCount
from binshift.model import Model
from binshift.neural.classifier import Classifier
from binshift.scoring.changes import link_changes, score_changes, speaker_changes
from binshift.scoring.der import score_recording
from binshift.streaming.changes import LiveChanges
from binshift.streaming.clustering import OnlineClusterer
from binshift.streaming.events import Change, Event, Speaker
from binshift.streaming.pace import LATENCY, Pace
from binshift.streaming.tracker import Tracker
from binshift.streaming.turns import Tick, TurnMaker
from binshift.training.tuning import COLLAR
from binshift.turns import Turn, stranger_names

PACE = Pace.of(LATENCY)


def track(mfcc: Floats, model: Model, classifier: Classifier) -> list[Tick]:
    """The slow part of the stream, on which the settings that are tuned have no bearing."""
    clusterer = OnlineClusterer(model, SpeakerCount())
    return list(Tracker(model, PACE, LiveChanges(classifier), clusterer).push(mfcc, last=True))


def make_events(ticks: Iterable[Tick], settings: StreamSettings) -> list[Event]:
    maker = TurnMaker(settings, PACE, stranger_names([]))
    return [event for tick in ticks for event in maker.push(tick)]


def measure(reference: Sequence[Turn], events: Sequence[Event]) -> dict[str, float]:
    """One recording's row. All but `label_delay`, a median, can be summed over recordings."""
    true, changes = speaker_changes(reference), changes_of(events)
    linked, partners = link_changes(true, changes[:, 0])
    early = score_recording(reference, early_turns(events), COLLAR)
    return {
        **asdict(score_changes(true, changes[:, 0])),
        "change_delay": float((changes[partners, 1] - true[linked]).sum()),
        **asdict(score_recording(reference, final_turns(events), COLLAR)),
        "early_error": early.missed + early.false_alarm + early.confusion,
        "label_delay": float(np.median(label_delays(events) or np.nan)),
    }


def changes_of(events: Iterable[Event]) -> Floats:
    """A row for each: its time, and when it was decided."""
    return np.array([event for event in events if isinstance(event, Change)]).reshape(-1, 2)


def final_turns(events: Iterable[Event]) -> list[Turn]:
    return [event for event in events if isinstance(event, Turn)]


def early_turns(events: Sequence[Event]) -> list[Turn]:
    """The final turns' speech as the `Speaker` events label it. A correction, which repeats a
    start, counts only from when it was made."""
    said: list[tuple[float, str]] = []
    start = None
    for event in events:
        if isinstance(event, Speaker):
            since, start = event.decided if event.start == start else event.start, event.start
            while said and said[-1][0] >= since:
                said.pop()
            said.append((since, event.speaker))
    edges, turns = np.array([0, *(since for since, _ in said[1:]), np.inf]), []
    for turn in final_turns(events):
        for n in range(edges.searchsorted(turn.start, "right") - 1, edges.searchsorted(turn.end)):
            turns.append(Turn(max(turn.start, edges[n]), min(turn.end, edges[n + 1]), said[n][1]))
    return turns


def label_delays(events: Sequence[Event]) -> list[float]:
    """For each final turn, the seconds from its start to the next `Speaker` event from there on."""
    said = [event for event in events if isinstance(event, Speaker)]
    first = np.searchsorted([one.start for one in said], [t.start for t in final_turns(events)])
    turns = zip(first, final_turns(events), strict=True)
    return [said[n].decided - turn.start for n, turn in turns if n < len(said)]
