"""Diarization from audio to turns: what `binshift.diarize()` and `binshift diarize` both run."""

from typing import Literal

import numpy as np

from binshift.api.models import ModelChoice, open_model
from binshift.diarization.channels import channel_turns
from binshift.errors import BinshiftError
from binshift.features.bandwidth import DECIBEL
from binshift.formats.audio import Audio, Progress, source_name
from binshift.loading import load_channels, load_recording
from binshift.model import Model
from binshift.pipeline import SpeakerCount, diarize_recording
from binshift.recording import Recording
from binshift.turns import Turns

Channel = int | Literal["each"] | None


def diarize(
    audio: Audio,
    sample_rate: int | None = None,
    *,
    num_speakers: int | None = None,
    min_speakers: int | None = None,
    max_speakers: int | None = None,
    channel: Channel = None,
    model: ModelChoice = None,
    accurate: bool = False,
    embedder: str | None = None,
    segmenter: str | None = None,
) -> Turns:
    """Who spoke when in a path, a binary file, or an array of samples at `sample_rate`.

    The other arguments are the options of `binshift diarize`. Bad input raises BinshiftError.
    """
    check_sample_rate(audio, sample_rate)
    count = speaker_count(num_speakers, min_speakers, max_speakers, channel)
    model = open_model(model, accurate, embedder, segmenter)
    tracks = diarize_tracks(audio, model, count, channel, sample_rate)
    return Turns(sorted(turn for _, turns in tracks for turn in turns))


def diarize_tracks(
    audio: Audio,
    model: Model,
    count: SpeakerCount,
    channel: Channel,
    rate: int | None = None,
    progress: Progress | None = None,
) -> list[tuple[Recording, Turns]]:
    """One recording with its turns, or one for each channel."""
    if channel == "each":
        return _diarize_channels(load_channels(audio, model, rate, progress), model)
    recording = load_recording(audio, model, channel, rate, progress)
    try:
        return [(recording, diarize_recording(recording, model, count))]
    except BinshiftError as error:
        raise BinshiftError(f"{source_name(audio)}: {error}") from None


def speaker_count(
    exactly: int | None, minimum: int | None, maximum: int | None, channel: Channel = None
) -> SpeakerCount:
    given = [number for number in (exactly, minimum, maximum) if number is not None]
    if given and channel == "each":
        raise BinshiftError("with a speaker on each channel, their number can't be chosen")
    if not all(isinstance(number, int | np.integer) and number >= 1 for number in given):
        raise BinshiftError("a number of speakers is a whole number from 1 up")
    ascending = [number for number in (minimum, exactly, maximum) if number is not None]
    if ascending != sorted(ascending):
        raise BinshiftError(
            "the minimum, exact and maximum numbers of speakers contradict each other"
        )
    return SpeakerCount(exactly or minimum or 1, exactly or maximum)


def check_sample_rate(audio: Audio, sample_rate: int | None) -> None:
    """A guessed rate would give turns that look right and are wrong."""
    if isinstance(audio, np.ndarray) and sample_rate is None:
        raise BinshiftError("samples need their rate, for instance sample_rate=16000")


def _diarize_channels(recordings: list[Recording], model: Model) -> list[tuple[Recording, Turns]]:
    speech = [diarize_recording(recording, model, SpeakerCount(1, 1)) for recording in recordings]
    c0_a_decibel = DECIBEL * np.sqrt(model.settings.mfcc.num_filters)
    turns = channel_turns(speech, [one.mfcc[:, 0] / c0_a_decibel for one in recordings])
    return list(zip(recordings, turns, strict=True))
