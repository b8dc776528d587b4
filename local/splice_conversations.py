#!/usr/bin/env python
"""Splice conversations: DATA/train_conv and overlap_conv to train detectors, dev_conv to tune on.

A corpus without test conversations gets DATA/conv_test too. Each job writes its share of the audio
and labels under EXP/conversations; --finish then writes the lists.
"""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np

from binshift.core.arrays import SAMPLE_RATE, Floats
from binshift.core.seeding import generator
from binshift.formats.audio import write_wav
from binshift.formats.datadir import DataDir, read_datadir, read_utterance, write_datadir
from binshift.formats.rttm import read_rttm, write_rttm
from binshift.recipe import script
from binshift.recipe.corpora.ownership import SPLICED, needs_splicing, writing_lists
from binshift.recipe.lists import read_sounds
from binshift.training.simulation.conversation import (
    CONDITIONS,
    ConversationSettings,
    splice_conversation,
)
from binshift.turns import Turns

# Each set: its speakers, the word in its recordings' names, and its settings.
SETS = {
    "train_conv": ("train", "train", "conversations_train"),
    "overlap_conv": ("train", "overlap", "conversations_overlap"),
    "dev_conv": ("dev", "dev", "conversations"),
    "conv_test": ("test", "test", "conversations"),
}


def splice(part: Path, audio: Path, names: Sequence[str], settings: ConversationSettings) -> None:
    source = read_datadir(part)
    sounds, speakers = read_sounds(part.parent), list(source.spk2utt)
    read = lru_cache(1500)(lambda utterance: read_utterance(source, utterance))

    def voice(speaker: str, seconds: float, rng: np.random.Generator) -> list[Floats]:
        """Utterances that follow each other in the list, and so mostly share a session."""
        utterances = source.spk2utt[speaker]
        first = rng.integers(len(utterances))
        said: list[Floats] = []
        for utterance in utterances[first:] + utterances[:first]:
            if sum(map(len, said)) < seconds * SAMPLE_RATE:
                said.append(read(utterance))
        return [samples for samples in said if len(samples) > SAMPLE_RATE // 4]

    for name in script.progress(names, "conversations"):
        rng = generator("conversation", name)
        count = min(rng.choice(settings.speakers), len(speakers))
        seconds = np.exp(rng.uniform(*np.log(settings.seconds))) * max(1, count / 3) ** 0.7
        # Neighbours in the list tend to share a corpus and a language, as people who talk do.
        near = np.roll(speakers, -rng.integers(len(speakers)))[: max(12, 2 * count)]
        voices = {
            str(speaker): said
            for speaker in rng.choice(near, count, replace=False)
            if (said := voice(speaker, 1.5 * seconds / count, rng))
        }
        condition = name.partition("_")[0]
        samples, turns = splice_conversation(voices, condition, seconds, sounds, settings, rng)
        write_wav(audio / f"{name}.wav", samples)
        write_rttm(audio / f"{name}.rttm", {name: turns})


def write_lists(out: Path, audio: Path, names: list[str]) -> None:
    turns: dict[str, Turns] = {}
    for name in names:
        turns |= read_rttm(audio / f"{name}.rttm")
    lists = DataDir(
        wav={name: str(audio.absolute() / f"{name}.wav") for name in names},
        utt2spk={name: name for name in names},
        reco2num_spk={name: len(turns[name].speakers) for name in turns},
        reco2group={name: name.partition("_")[0] for name in names},
    )
    with writing_lists(out, SPLICED):
        write_rttm(out / "rttm", turns)
        write_datadir(out, lists)


def main() -> None:
    parser = script.parser(__doc__, "data", "exp", jobs=True)
    parser.add_argument("--finish", action="store_true")
    args = parser.parse_args()
    for name, (part, word, conf) in SETS.items():
        out, audio = args.data / name, args.exp / "conversations" / name
        if not needs_splicing(out):
            continue
        settings = script.settings(conf, ConversationSettings)
        names = [f"{CONDITIONS[n % 3]}_{word}{n:04d}" for n in range(settings.count)]
        if args.finish:
            write_lists(out, audio, names)
        else:
            splice(args.data / part, audio, script.share(names, args), settings)


if __name__ == "__main__":
    script.run(main)
