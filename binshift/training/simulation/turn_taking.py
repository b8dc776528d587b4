"""Who says what, and when, in a spliced conversation."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from binshift.core.arrays import SAMPLE_RATE, Floats, frames_in
from binshift.training.simulation import channels
from binshift.training.simulation.activity import spoken_spans

USUAL_GAP = 0.45  # seconds
_BREATH = 0.3  # seconds between one speaker's remarks
_FLUENT_PAUSE = 0.2  # seconds


class Manners(NamedTuple):
    lively: bool  # shorter turns, each at a pace of its own
    overlap: float  # the highest share of turns that start before the last one ends
    silences: float  # the share of turns followed by seconds without speech
    asides: float = 0.0  # remarks a second that listeners make inside another's turn
    fluent: bool = False  # nobody pauses inside a turn
    hosted: bool = False  # the first speaker talks with the others, one after another
    turn_length: float = 1.0  # against the usual
    gap: float = USUAL_GAP  # the mean pause between two speakers, in seconds


def take_turns(
    voices: Mapping[str, Sequence[Floats]],
    seconds: float,
    manners: Manners,
    rng: np.random.Generator,
) -> Iterator[tuple[str, int, Floats]]:
    """Speaker, first sample and speech of each turn."""
    unsaid = {
        name: [_without_pauses(x) if manners.fluent else x for x in utterances]
        for name, utterances in voices.items()
    }
    share = dict(zip(voices, rng.gamma(2.5, size=len(voices)), strict=True))
    overlap, again = rng.uniform(0, manners.overlap), 1e-9 if manners.fluent else 0.2
    free_from = dict.fromkeys(voices, 0.0)
    floor_free, last = rng.uniform(0, 3), ""
    while floor_free < seconds and (able := _able(unsaid, manners, floor_free / seconds)):
        if manners.fluent and able == [last] and len(voices) > 1:
            return
        weights = np.array([share[name] * (again if name == last else 1) for name in able])
        speaker = able[rng.choice(len(able), p=weights / weights.sum())]
        speech = _say(unsaid[speaker], _turn_seconds(manners, rng), manners.lively, rng)
        if speaker == last:
            start = floor_free + 0.4 + rng.exponential(0.8)
        elif rng.random() < overlap:
            start = max(floor_free - rng.exponential(0.9), free_from[speaker] + _BREATH)
        else:
            start = floor_free + rng.exponential(manners.gap)
        yield speaker, int(start * SAMPLE_RATE), speech
        end = free_from[speaker] = start + len(speech) / SAMPLE_RATE
        for when in np.sort(rng.uniform(start, end, rng.poisson(manners.asides * (end - start)))):
            if idle := [name for name in able if unsaid[name] and free_from[name] + _BREATH < when]:
                listener = idle[rng.integers(len(idle))]
                remark = _say(unsaid[listener], 0.3 + rng.exponential(0.9), manners.lively, rng)
                yield listener, int(when * SAMPLE_RATE), remark
                free_from[listener] = when + len(remark) / SAMPLE_RATE
        floor_free, last = max(floor_free, *free_from.values()), speaker
        if rng.random() < manners.silences:
            floor_free += rng.uniform(1, 6)


def _able(unsaid: dict[str, list[Floats]], manners: Manners, progress: float) -> list[str]:
    present = list(unsaid)
    if manners.hosted and len(present) > 2:
        present = [present[0], present[1 + int(progress * (len(present) - 1))]]
    return [name for name in present if unsaid[name]]


def _without_pauses(samples: Floats) -> Floats:
    spans = spoken_spans(samples, _FLUENT_PAUSE) + np.array([-1, 1]) * SAMPLE_RATE // 20
    return samples[frames_in(spans.clip(0, len(samples)))] if len(spans) else samples


def _turn_seconds(manners: Manners, rng: np.random.Generator) -> float:
    replies, mean = (0.3, 2.5) if manners.lively else (0.18, 4)
    if rng.random() < replies / max(1, manners.turn_length):
        return rng.uniform(0.35, 1.2)
    return 1 + rng.exponential(mean * manners.turn_length)


def _say(unsaid: list[Floats], seconds: float, lively: bool, rng: np.random.Generator) -> Floats:
    """A turn's speech, taken off the front of the speaker's utterances."""
    size = int(min(seconds, 18) * SAMPLE_RATE)
    parts: list[Floats] = []
    while unsaid and size > SAMPLE_RATE // 4:
        utterance = unsaid.pop(0)
        parts.append(utterance[:size])
        if len(utterance) > size + SAMPLE_RATE // 2:
            unsaid.insert(0, utterance[size:])
        size -= len(utterance)
    speed = round(rng.normal(1, 0.02), 2) if lively else 1
    speech = channels.change_speed(np.concatenate(parts), speed)
    from_edge = np.minimum(np.arange(len(speech)), np.arange(len(speech))[::-1])
    return speech * np.minimum(from_edge / 160, 1).astype(np.float32)  # a cut must not click
