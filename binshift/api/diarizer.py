"""One recording, from audio to turns: what `binshift.diarize()` and `binshift diarize` both run."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from binshift.api.inputs import Source
from binshift.diarization.channels import channel_turns
from binshift.diarization.confidence import read_confidence_model, turn_confidences
from binshift.errors import BinshiftError
from binshift.features.bandwidth import DECIBEL
from binshift.formats.audio import Progress, source_name
from binshift.formats.rttm import rttm_name
from binshift.loading import load_channels, load_recording
from binshift.model import BUNDLED, Model
from binshift.pipeline import (
    SpeakerCount,
    analyse,
    diarize_recording,
    find_turns,
    label_subsegments,
)
from binshift.recording import Recording
from binshift.turns import Turn, Turns

if TYPE_CHECKING:
    from binshift.api.speakers import KnownSpeakers, SpeakerEmbeddings

Choice = int | Literal["each"] | None  # of a channel or a track


@dataclass(frozen=True)
class Signal:
    """What was diarized on its own: the mix, a channel or a track."""

    channel: int | None
    track: int | None
    labels: dict[str, str]  # each speaker's label in `embeddings`, and their label now
    embeddings: SpeakerEmbeddings | None


@dataclass(frozen=True)
class Diarization:
    turns: Turns
    signals: list[Signal]

    def to_json(self) -> dict[str, Any]:
        return {
            "duration": self.turns.duration,
            "turns": [[*turn, self.turns.confidence.get(turn)] for turn in self.turns],
            "signals": [
                vars(signal) | {"embeddings": signal.embeddings and signal.embeddings.to_json()}
                for signal in self.signals
            ],
        }

    @classmethod
    def from_json(cls, content: dict[str, Any], source: Source) -> Diarization:
        rows = [(Turn(*row[:3]), row[3]) for row in content["turns"]]
        confidence = {turn: value for turn, value in rows if value is not None}
        turns = Turns((turn for turn, _ in rows), source.name, content["duration"], confidence)
        turns.audio = source.path
        signals = []
        for signal in content["signals"]:
            if embeddings := signal["embeddings"]:
                from binshift.api.speakers import SpeakerEmbeddings

                embeddings = SpeakerEmbeddings.from_json(embeddings)
            signals.append(Signal(**signal | {"embeddings": embeddings}))
        return cls(turns, signals)


@dataclass(frozen=True)
class Diarizer:
    model: Model
    count: SpeakerCount = SpeakerCount()
    channel: Choice = None
    track: Choice = None
    known: KnownSpeakers | None = None
    exclusive: bool = False
    embed: bool = False  # whether to embed each speaker, for linking or for samples

    def __call__(
        self, source: Source, given: Turns | None = None, progress: Progress | None = None
    ) -> Diarization:
        """With `given`, those turns stand in for diarization."""
        audio, each = source.open(), "each" in (self.channel, self.track)
        channel, track = (None if one == "each" else one for one in (self.channel, self.track))
        if each:
            by_track = self.track == "each"
            recordings = load_channels(audio, self.model, source.rate, progress, by_track, track)
        else:
            recordings = [load_recording(audio, self.model, channel, source.rate, progress, track)]
        try:
            if each or given is not None:
                found = self._speech_of_each(recordings) if given is None else [given]
                found = list(map(self._named, recordings, found, strict=True))
            else:
                found = [self._diarized(recordings[0])]
        except BinshiftError as error:
            raise BinshiftError(f"{source_name(audio)}: {error}") from None

        signals = [
            Signal(
                number if self.channel == "each" else channel,
                number if self.track == "each" else track,
                {speaker: speaker for speaker in own.speakers},
                self._embedded(recording, own),
            )
            for number, (recording, own) in enumerate(zip(recordings, found, strict=True), 1)
        ]
        turns = Turns(sorted(turn for own in found for turn in own), source.name)
        turns.duration, turns.audio = recordings[0].duration, source.path
        turns.confidence = found[0].confidence
        return Diarization(turns.exclusive() if self.exclusive else turns, signals)

    def _diarized(self, recording: Recording) -> Turns:
        model, count = self.model, self.count
        analysis = analyse(recording, model, count)
        if self.known:
            from binshift.api.speakers import label_known

            labels, names = label_known(analysis, model, count, self.known)
        else:
            labels, names = label_subsegments(analysis, model, count), {}
        turns = find_turns(analysis, model, labels, count, names)
        spans = analysis.segmentation.subsegments
        calibration = read_confidence_model(model.folder, BUNDLED)
        confidences = turn_confidences(analysis.subsegments, spans, turns, calibration)
        return Turns(turns, confidence=dict(zip(turns, confidences.tolist(), strict=True)))

    def _speech_of_each(self, recordings: list[Recording]) -> list[Turns]:
        speech = [diarize_recording(one, self.model, SpeakerCount(1, 1)) for one in recordings]
        c0_a_decibel = DECIBEL * np.sqrt(self.model.settings.mfcc.num_filters)
        levels = [one.mfcc[:, 0] / c0_a_decibel for one in recordings]
        return channel_turns(speech, levels, "track" if self.track == "each" else "channel")

    def _named(self, recording: Recording, turns: Turns) -> Turns:
        if turns and min(turns).start > recording.duration:
            raise BinshiftError(f"ends at {recording.duration:.1f} s, before the first given turn")
        if not self.known:
            return turns
        from binshift.api.speakers import name_turns

        spelled = {rttm_name(name): name for name in self.known.names}
        return name_turns(recording, turns.renamed(spelled), self.model, self.known)

    def _embedded(self, recording: Recording, turns: Turns) -> SpeakerEmbeddings | None:
        if not self.embed:
            return None
        from binshift.api.speakers import speaker_embeddings

        return speaker_embeddings(recording, turns, self.model)


def speaker_count(exactly: int | None, minimum: int | None, maximum: int | None) -> SpeakerCount:
    if not all(number is None or _counts(number) for number in (exactly, minimum, maximum)):
        raise BinshiftError("a number of speakers is a whole number from 1 up")
    ascending = [number for number in (minimum, exactly, maximum) if number is not None]
    if ascending != sorted(ascending):
        raise BinshiftError(
            "the minimum, exact and maximum numbers of speakers contradict each other"
        )
    return SpeakerCount(exactly or minimum or 1, exactly or maximum)


def check_choices(channel: Choice, track: Choice, clusters: bool, given: bool = False) -> None:
    """`clusters`: whether a count or a clustering method was chosen. `given`: whether turns are."""
    for kind, choice in (("channel", channel), ("track", track)):
        if not (choice is None or _counts(choice) or choice == "each"):
            raise BinshiftError(f'a {kind} is a number from 1 up, or "each", not {choice!r}')
        if choice == "each" and (clusters or given):
            raise BinshiftError(
                f"with a speaker on each {kind}, their number, clustering or turns can't be chosen"
            )
    if track == "each" and channel is not None:
        raise BinshiftError("with a speaker on each track, a channel can't be chosen")
    if given and clusters:
        raise BinshiftError("with given turns, a number of speakers or a clustering has no effect")


def _counts(number: object) -> bool:
    return isinstance(number, int | np.integer) and bool(number >= 1)
