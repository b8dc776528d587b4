#!/usr/bin/env python
"""MFCC of this job's share of the utterances in DIR, into OUT/feats.JOB.ark."""

from binshift.features.mfcc import MfccSettings, mfcc
from binshift.formats.archive import ArchiveWriter
from binshift.formats.table import write_table
from binshift.recipe import script
from binshift.recipe.lists import UtteranceReader, by_source


def main() -> None:
    args = script.parser(__doc__, "dir", "out", jobs=True).parse_args()
    settings = script.settings("mfcc", MfccSettings)
    reader, num_frames = UtteranceReader(args.dir), {}
    stem = args.out / f"feats.{args.job}"
    with ArchiveWriter(f"{stem}.ark", f"{stem}.scp") as writer:
        for group in script.progress(script.share(by_source(reader.datadir), args), "recordings"):
            for utterance, samples in reader.read(group):
                features = mfcc(samples, settings)
                writer.write(utterance, features)
                num_frames[utterance] = len(features)
    write_table(args.out / f"utt2num_frames.{args.job}", num_frames)


if __name__ == "__main__":
    script.run(main)
