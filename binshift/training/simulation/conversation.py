"""Conversations with exact labels, spliced from recordings of single speakers.

Read speech with a microphone for each speaker is too easy, and what is tuned on it fails on people
who talk. So a conversation may be *lively*: the speakers' long-term spectra are pulled together,
as if they shared a microphone, and each turn differs in pitch, effort and level.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from binshift.core.arrays import SAMPLE_RATE, Floats
from binshift.training.simulation import channels
from binshift.training.simulation.activity import spoken_spans
from binshift.training.simulation.sounds import GENERATED, Sounds, bursts, chirps, notes
from binshift.training.simulation.turn_taking import USUAL_GAP, Manners, take_turns
from binshift.turns import Turn, Turns

CONDITIONS = ("studio", "room", "phone")
_SPEECH_LEVEL = -28.0  # dB under full scale


@dataclass(frozen=True)
class ConversationSettings:
    count: int
    seconds: tuple[float, ...]  # the shortest and the longest
    speakers: tuple[int, ...]  # each conversation draws one of these counts
    snr: tuple[float, ...]  # the lowest and the highest, in dB
    lively: float  # the share of lively conversations
    overlap: float  # the highest share of turns that start before the last one ends
    silences: float  # the share of turns followed by seconds without speech
    events: float  # sounds other than speech, a minute
    longest_pause: float  # a pause inside an utterance, in seconds, that is labelled as speech
    asides: float = 0.0  # in a lively one, the most remarks a minute inside another's turn
    fluent: float = 0.0  # the share of the others in which nobody pauses inside a turn
    hosted: float = 0.0  # the share in which one speaker talks with the rest, one after another
    lectures: float = 0.0  # the share in which that one says nearly all, and the rest ask questions
    one_microphone: float = 0.0  # the share in which all have the same long-term spectrum
    paces: float = 0.0  # octaves by which the lengths of turns and gaps vary, about
    one_session: float = 0.0  # at their own microphones, the share who keep to one session
    callers: float = 0.0  # the share of those in which only the first speaker is not on a telephone
    speeds: float = 0.0  # the deviation in octaves of a speed for all, which makes new voices


def splice_conversation(
    voices: Mapping[str, Sequence[Floats]],
    condition: str,
    seconds: float,
    sounds: Sounds,
    settings: ConversationSettings,
    rng: np.random.Generator,
) -> tuple[Floats, Turns]:
    """It ends after about `seconds`, or when the voices have run out: nothing is said twice."""
    if settings.speeds:
        speed = round(2 ** rng.normal(0, settings.speeds), 2)
        voices = {name: [channels.change_speed(x, speed) for x in voices[name]] for name in voices}
    lively = rng.random() < settings.lively
    shared = settings.one_microphone and rng.random() < settings.one_microphone
    responses = _speaker_channels(voices, condition, 1 if shared else 0.6 * lively, sounds, rng)
    levels = {speaker: _SPEECH_LEVEL + rng.normal(0, 4 if lively else 2) for speaker in voices}
    mix = np.zeros(int((seconds + 30) * SAMPLE_RATE), np.float32)
    callers = list(voices)[1:] if settings.callers and rng.random() < settings.callers else []
    lines = {speaker: rng.integers(1 << 30) for speaker in callers if condition != "phone"}
    turns, end = Turns(), 0 if voices else int(seconds * SAMPLE_RATE)
    manners = _draw_manners(lively, settings, rng)
    for speaker, start, speech in take_turns(voices, seconds, manners, rng):
        for first, last in (start + spoken_spans(speech, settings.longest_pause)) / SAMPLE_RATE:
            turns.append(Turn(round(first, 2), round(last, 2), speaker))
        end = max(end, start + len(speech))
        if lively:
            speech = channels.convolve(speech, channels.equaliser(channels.random_gains(rng, 1.5)))
        heard = channels.convolve(speech, responses[speaker], tail=SAMPLE_RATE // 2)
        if speaker in lines:
            heard = channels.telephone(heard, np.random.default_rng(lines[speaker]))
        level = levels[speaker] + rng.normal(0, 3 if lively else 1)
        mix[start : start + len(heard)] += channels.at_level(heard, level)
    mix = mix[: end + int(rng.uniform(0.1, 2) * SAMPLE_RATE)]
    _add_other_sounds(mix, condition, sounds, settings, rng)
    if condition == "phone":
        mix = channels.telephone(mix, rng)
    return mix / max(1, 1.01 * np.abs(mix).max()), Turns(sorted(turns))


def _draw_manners(
    lively: bool, settings: ConversationSettings, rng: np.random.Generator
) -> Manners:
    """From a generator of their own: a change to one of these options leaves the rest alone."""
    asides, fluent, hosted, length, gap = rng.spawn(1)[0].random(5)
    return Manners(
        lively,
        settings.overlap,
        settings.silences,
        asides * settings.asides / 60 if lively else 0,
        fluent < settings.fluent and not lively,
        hosted < settings.hosted,
        2 ** ((2.5 * length - 1.5) * settings.paces),
        USUAL_GAP * 4 ** ((1.6 * gap - 1) * settings.paces),
    )


def _speaker_channels(
    voices: Mapping[str, Sequence[Floats]],
    condition: str,
    pull: float,
    sounds: Sounds,
    rng: np.random.Generator,
) -> dict[str, Floats]:
    """`pull` is how far each one's long-term spectrum moves to the mean of all, from 0 to 1."""
    spectra = {name: channels.band_levels(np.concatenate(voices[name][:8])) for name in voices}
    spectra = {name: levels - levels.mean() for name, levels in spectra.items()}
    microphone = channels.random_gains(rng, 3 if pull else 0)
    room, decay = sounds.pick_room(rng), rng.uniform(0.2, 0.7)
    responses = {}
    for name in voices:
        towards_others = np.mean(list(spectra.values()), axis=0) - spectra[name]
        response = channels.equaliser(microphone + pull * towards_others.clip(-15, 15))
        if condition == "room":
            seat = (
                channels.synthetic_room(rng, decay) if room == GENERATED else sounds.room(room, rng)
            )
            response = channels.convolve(np.pad(seat, 128), response)
        responses[name] = response
    return responses


def _add_other_sounds(
    mix: Floats,
    condition: str,
    sounds: Sounds,
    settings: ConversationSettings,
    rng: np.random.Generator,
) -> None:
    snr = (
        rng.uniform(min(settings.snr), max(settings.snr))
        + {"studio": 15, "room": 0, "phone": 5}[condition]
    )
    if condition == "room" or rng.random() < 0.85:  # else the pauses are digital silence
        key = sounds.pick_noise(rng)
        mix += channels.at_level(sounds.background(key, len(mix), rng), _SPEECH_LEVEL - snr)
    if rng.random() < settings.events / 20:  # a lively background, such as birds or a radio
        mix += channels.at_level(random_event(len(mix), sounds, rng), _SPEECH_LEVEL - max(snr, 5))
    for _ in range(rng.poisson(rng.exponential(settings.events) * len(mix) / SAMPLE_RATE / 60)):
        place = mix[rng.integers(len(mix)) :][: int(2 ** rng.uniform(-2, 2.7) * SAMPLE_RATE)]
        if len(place) > SAMPLE_RATE // 10:
            level = _SPEECH_LEVEL - rng.uniform(-2, 25)
            place += channels.at_level(random_event(len(place), sounds, rng), level)


def random_event(size: int, sounds: Sounds, rng: np.random.Generator) -> Floats:
    """A sound that is not speech, recorded or generated."""
    kind = rng.integers(7)
    if kind < 3:
        event = (notes, bursts, chirps)[kind](size, rng)
    else:
        key = str(
            rng.choice(list(sounds.music)) if kind == 3 and sounds.music else sounds.pick_noise(rng)
        )
        speed = round(2 ** rng.uniform(-0.7, 0.9), 1)
        event = channels.change_speed(sounds.background(key, int(size * speed) + 9, rng), speed)
    response = channels.equaliser(channels.random_gains(rng, 4))
    if rng.random() < 0.4:
        response = channels.convolve(np.pad(sounds.room(GENERATED, rng), 128), response)
    return channels.convolve(event, response)[:size]
