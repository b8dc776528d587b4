#!/usr/bin/env python
"""Embed this job's conversations for the count model with MODEL, into OUT/examples.JOB.ark.

They are spliced from DATA/{train,dev,moods}, and read from the sets to train and to tune on.
"""

import argparse
from collections.abc import Iterator

from binshift.core.seeding import generator
from binshift.features.mfcc import mfcc
from binshift.model import Model, load_model
from binshift.recipe import script
from binshift.recipe.conversations import Conversation, conversations
from binshift.recipe.counting import CountRecipe, write_examples
from binshift.recipe.sets import conversation_sets
from binshift.recipe.splicing import COUNT_SETS, Splicer, recordings
from binshift.recording import Recording
from binshift.training.count_examples import CountExample, count_examples


def talks(model: Model, args: argparse.Namespace) -> Iterator[tuple[str, Conversation]]:
    recipe = script.settings("count", CountRecipe)
    shares = {"train": 1, "dev": recipe.dev, "moods": recipe.moods}
    for group, spliced in COUNT_SETS.items():
        if (args.data / spliced.source).is_dir():
            splicer = Splicer(args.data / spliced.source, recipe.train_speakers)
            names = recordings(group)
            mine = script.share(names[: round(shares[group] * len(names))], args)
            for name in script.progress(mine, group):
                samples, turns = splicer.splice(group, name)
                recording = Recording(mfcc(samples, model.settings.mfcc))
                yield group, Conversation(name, recording, model, turns, len(turns.speakers))
    for folder in conversation_sets(args.data, "training", "tuning"):
        for talk in conversations(folder, model, slice(args.job - 1, None, args.nj)):
            yield folder.name, talk


def examples(model: Model, args: argparse.Namespace) -> Iterator[tuple[str, CountExample]]:
    for group, talk in talks(model, args):
        rng = generator("bend", talk.name)
        versions = count_examples(talk.recording, talk.reference, talk.model, rng)
        for number, example in enumerate(versions):
            yield f"{group}/{talk.name}/{number}", example


def main() -> None:
    args = script.parser(__doc__, "data", "model", "out", jobs=True).parse_args()
    write_examples(args.out / f"examples.{args.job}.ark", examples(load_model(args.model), args))


if __name__ == "__main__":
    script.run(main)
