#!/usr/bin/env python
"""Splice conversations from the speakers of DATA/PART into DATA/conv_PART_spliced.

Each job writes its share of the audio and labels; --finish then writes the lists.
"""

from functools import lru_cache
from pathlib import Path

import numpy as np

from binshift.arrays import SAMPLE_RATE, Floats
from binshift.formats.audio import write_wav
from binshift.formats.datadir import DataDir, read_datadir, read_utterance, write_datadir
from binshift.formats.rttm import read_rttm, write_rttm
from binshift.recipe import script
from binshift.recipe.lists import read_sounds
from binshift.seeding import generator
from binshift.simulate.conversation import CONDITIONS, ConversationSettings, splice_conversation


def splice(source: DataDir, out: Path, names: list[str], settings: ConversationSettings) -> None:
    sounds, speakers = read_sounds(out.parent), list(source.spk2utt)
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
        rng = generator(out.name, name)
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
        write_wav(out / f"audio/{name}.wav", samples)
        write_rttm(out / f"audio/{name}.rttm", {name: turns})


def write_lists(out: Path, names: list[str]) -> None:
    turns = {}
    for name in names:
        turns |= read_rttm(out / f"audio/{name}.rttm")
    write_rttm(out / "rttm", turns)
    lists = DataDir(
        wav={name: str(out.absolute() / f"audio/{name}.wav") for name in names},
        utt2spk={name: name for name in names},
        reco2num_spk={name: len(turns[name].speakers) for name in turns},
        reco2group={name: name.partition("_")[0] for name in names},
    )
    write_datadir(out, lists)


def main() -> None:
    parser = script.parser(__doc__, "data", jobs=True)
    parser.add_argument("part", choices=["train", "dev", "test"])
    parser.add_argument("--finish", action="store_true")
    args = parser.parse_args()
    conf = "conversations_train" if args.part == "train" else "conversations"
    settings = script.settings(conf, ConversationSettings)
    out = args.data / f"conv_{args.part}_spliced"
    names = [f"{CONDITIONS[n % 3]}_{args.part}{n:04d}" for n in range(settings.count)]
    if args.finish:
        write_lists(out, names)
    else:
        splice(read_datadir(args.data / args.part), out, list(script.share(names, args)), settings)


if __name__ == "__main__":
    script.run(main)
