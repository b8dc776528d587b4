#!/usr/bin/env python
"""A network's embeddings of this job's share of the utterances in DIR, into OUT/vectors.JOB.ark."""

import numpy as np

from binshift.accurate.embedder import open_embedder
from binshift.accurate.load import load_accurate
from binshift.embedding.embedder import Embedder
from binshift.features.mfcc import MfccSettings, mfcc
from binshift.formats.archive import ArchiveWriter
from binshift.formats.datadir import read_entry
from binshift.formats.table import write_table
from binshift.model import load_model
from binshift.recipe import script
from binshift.recipe.lists import UtteranceReader, by_source
from binshift.recording import Recording


def main() -> None:
    parser = script.parser(__doc__, "dir", "out", jobs=True)
    parser.add_argument("--embedder", required=True)
    parser.add_argument("--model", help="give the joined vectors that --accurate uses with it")
    args = parser.parse_args()
    embedder: Embedder
    if args.model:
        model = load_accurate(load_model(args.model), args.embedder)
        narrow = args.dir.name.endswith("_phone")
        embedder, features = model.speaker_model(narrow).embedder, model.settings.mfcc
    else:
        embedder, features = open_embedder(args.embedder), MfccSettings()
    reader, num_frames = UtteranceReader(args.dir), {}
    stem = args.out / f"vectors.{args.job}"
    with ArchiveWriter(f"{stem}.ark", f"{stem}.scp") as writer:
        sources = script.share(list(by_source(reader.datadir).items()), args)
        for entry, group in script.progress(sources, "recordings"):
            for utterance, samples in reader.read(group, read_entry(entry)):
                recording = Recording(mfcc(samples, features), samples)
                whole = np.array([[0, len(recording.mfcc)]])
                writer.write(utterance, embedder.embed(recording, whole)[0])
                num_frames[utterance] = len(recording.mfcc)
    write_table(args.out / f"utt2num_frames.{args.job}", num_frames)


if __name__ == "__main__":
    script.run(main)
