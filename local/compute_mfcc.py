#!/usr/bin/env python
"""MFCC of this job's share of the utterances in each DIR, into OUT/NAME/feats.JOB.ark."""

from contextlib import ExitStack
from pathlib import Path

from binshift.formats.datadir import read_entry
from binshift.recipe import script
from binshift.recipe.features import feature_writer
from binshift.recipe.lists import UtteranceReader, by_source


def main() -> None:
    parser = script.parser(__doc__, "out", jobs=True)
    parser.add_argument("dirs", type=Path, nargs="+")
    args = parser.parse_args()
    readers = {folder: UtteranceReader(folder) for folder in args.dirs}
    groups = {folder: by_source(reader.datadir) for folder, reader in readers.items()}
    # Sets that are cut from the same audio share its decoding, which is the slowest part.
    entries = list(dict.fromkeys(entry for own in groups.values() for entry in own))
    with ExitStack() as stack:
        write = {
            f: stack.enter_context(feature_writer(args.out / f.name, args.job)) for f in groups
        }
        for entry in script.progress(script.share(entries, args), "recordings"):
            source = read_entry(entry)
            for folder, reader in readers.items():
                for utterance, samples in reader.read(groups[folder].get(entry, []), source):
                    write[folder](utterance, samples)


if __name__ == "__main__":
    script.run(main)
