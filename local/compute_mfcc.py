#!/usr/bin/env python
"""MFCC of this job's share of the utterances in each DIR, into OUT/NAME/feats.JOB.ark."""

from pathlib import Path

from binshift.recipe import script
from binshift.recipe.features import feature_writer
from binshift.recipe.lists import UtteranceReader, by_source


def main() -> None:
    parser = script.parser(__doc__, "out", jobs=True)
    parser.add_argument("dirs", type=Path, nargs="+")
    args = parser.parse_args()
    for folder in args.dirs:
        reader = UtteranceReader(folder)
        groups = script.share(by_source(reader.datadir), args)
        with feature_writer(args.out / folder.name, args.job) as write:
            for group in script.progress(groups, f"recordings of {folder.name}"):
                for utterance, samples in reader.read(group):
                    write(utterance, samples)


if __name__ == "__main__":
    script.run(main)
