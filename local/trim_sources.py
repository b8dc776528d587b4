#!/usr/bin/env python
"""Decode the utterances that records are spliced from, once, without their edge silence."""

from binshift.core.arrays import SAMPLE_RATE
from binshift.core.seeding import generator
from binshift.formats.archive import ArchiveWriter
from binshift.formats.datadir import read_datadir, read_utterance
from binshift.recipe import script
from binshift.training.simulation.records import RecordSettings, trim_silence


def main() -> None:
    args = script.parser(__doc__, "source", "dir", jobs=True).parse_args()
    settings = script.settings("records", RecordSettings)
    source = read_datadir(args.source)
    speakers = sorted(source.spk2utt, key=lambda name: generator("sources", name).random())
    utterances = [
        utterance
        for speaker in script.share(speakers[: settings.max_speakers], args)
        for utterance in source.spk2utt[speaker][: settings.max_utterances]
    ]
    longest = round(settings.max_utterance_seconds * SAMPLE_RATE)
    stem = args.dir / f"sources.{args.job}"
    with ArchiveWriter(f"{stem}.ark", f"{stem}.scp") as writer:
        for utterance in script.progress(utterances, "utterances"):
            samples = trim_silence(read_utterance(source, utterance)[:longest], settings.silence_db)
            if len(samples):
                writer.write(utterance, samples)


if __name__ == "__main__":
    script.run(main)
