"""The recipe's spliced conversations. A recording's name seeds it, so it can be made again."""

from dataclasses import replace
from functools import cache, lru_cache, partial
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import numpy as np

from binshift.core.arrays import SAMPLE_RATE, Floats
from binshift.core.seeding import generator
from binshift.formats.datadir import read_datadir, read_utterance, utterance_seconds
from binshift.recipe import script
from binshift.recipe.lists import read_sounds
from binshift.recipe.sets import MOODS
from binshift.training.simulation.conversation import (
    CONDITIONS,
    ConversationSettings,
    splice_conversation,
)
from binshift.turns import Turns

_QUESTION_SECONDS = 1, 8  # at least; utterances are taken whole


class SplicedSet(NamedTuple):
    source: str  # the data directory of its speakers
    word: str  # in its recordings' names
    conf: str


SETS = {
    "train_conv": SplicedSet("train", "train", "conversations_train"),
    "overlap_conv": SplicedSet("train", "overlap", "conversations_overlap"),
    "dev_conv": SplicedSet("dev", "dev", "conversations"),
    "conv_test": SplicedSet("test", "test", "conversations"),
}
# These are embedded as they are spliced, for the count model, and never listed.
COUNT_SETS = {
    "train": SplicedSet("train", "counttrain", "conversations_count"),
    "dev": SplicedSet("dev", "count", "conversations_count"),
    "moods": SplicedSet(MOODS, "moods", "conversations_count"),
}


class Draw(NamedTuple):
    num_speakers: int
    seconds: float
    first_speaker: int  # of the neighbours in the list among whom they are chosen
    rng: np.random.Generator


def recordings(name: str) -> list[str]:
    return [
        f"{CONDITIONS[n % 3]}_{(SETS | COUNT_SETS)[name].word}{n:04d}"
        for n in range(_settings(name).count)
    ]


class Splicer:
    def __init__(self, source: Path, most_speakers: int | None = None) -> None:
        """Past `most_speakers`, those with the least speech are left out."""
        lists = read_datadir(source)
        self._sounds, self._spk2utt = read_sounds(source.parent), lists.spk2utt
        self._speakers = np.array(list(lists.spk2utt))
        if most_speakers and most_speakers < len(self._speakers):
            length = partial(utterance_seconds, lists)
            seconds = [sum(map(length, own)) for own in lists.spk2utt.values()]
            kept = np.argsort(seconds, kind="stable")[-most_speakers:]
            self._speakers = self._speakers[np.sort(kept)]
        self._read = lru_cache(1500)(lambda utterance: read_utterance(lists, utterance))

    def draw(self, name: str, recording: str) -> Draw:
        settings, rng = _settings(name), generator("conversation", recording)
        count = min(int(rng.choice(settings.speakers)), len(self._speakers))
        seconds = np.exp(rng.uniform(*np.log(settings.seconds))) * max(1, count / 3) ** 0.7
        return Draw(count, seconds, int(rng.integers(len(self._speakers))), rng)

    def splice(self, name: str, recording: str) -> tuple[Floats, Turns]:
        """The samples, rounded to 16 bits as a file's would be, and the turns."""
        count, seconds, first, rng = self.draw(name, recording)
        # Neighbours in the list tend to share a corpus and a language, as people who talk do.
        size = min(max(12, 2 * count), len(self._speakers))
        near = self._speakers.take(range(first, first + size), mode="wrap")
        settings = _settings(name)
        if settings.one_microphone and rng.random() < settings.one_microphone:
            settings = replace(settings, one_microphone=1, one_session=1, callers=0)
        else:
            settings = replace(settings, one_microphone=0)
        lecture = settings.lectures and count > 1 and rng.random() < settings.lectures
        shares = [1.5 * seconds / count] * count
        if lecture:
            shares = [seconds, *rng.uniform(*_QUESTION_SECONDS, count - 1)]
        voices = {
            str(speaker): said
            for speaker, share in zip(rng.choice(near, count, replace=False), shares, strict=True)
            if (said := self._voice(speaker, share, settings.one_session, rng))
        }
        if lecture:
            seconds = sum(len(part) for said in voices.values() for part in said) / SAMPLE_RATE
            settings = replace(settings, hosted=1, fluent=0)
        condition = recording.partition("_")[0]
        mix, turns = splice_conversation(voices, condition, seconds, self._sounds, settings, rng)
        return np.rint(mix * 32768) / 32768, turns

    def _voice(
        self, speaker: str, seconds: float, one_session: float, rng: np.random.Generator
    ) -> list[Floats]:
        """Utterances that follow each other in the list, and so mostly share a session."""
        utterances = self._spk2utt[speaker]
        if one_session and rng.random() < one_session:  # names that differ in the last field alone
            sessions = (list(own) for _, own in groupby(utterances, lambda u: u.rpartition("-")[0]))
            utterances = max(sessions, key=len)
        first = rng.integers(len(utterances))
        said: list[Floats] = []
        for utterance in utterances[first:] + utterances[:first]:
            if sum(map(len, said)) >= seconds * SAMPLE_RATE:
                break
            said.append(self._read(utterance))
        return [samples for samples in said if len(samples) > SAMPLE_RATE // 4]


@cache
def _settings(name: str) -> ConversationSettings:
    return script.settings((SETS | COUNT_SETS)[name].conf, ConversationSettings)
