#!/usr/bin/env python
"""Splice this job's records from the trimmed utterances, and write their audio and turns."""

from binshift.core.seeding import generator
from binshift.errors import BinshiftError
from binshift.formats.archive import ScpTable
from binshift.formats.audio import write_flac
from binshift.formats.datadir import read_datadir, utterances_by_speaker
from binshift.formats.rttm import write_rttm
from binshift.recipe import script
from binshift.training.simulation.records import RecordSettings, splice_record


def main() -> None:
    args = script.parser(__doc__, "source", "dir", jobs=True).parse_args()
    settings = script.settings("records", RecordSettings)
    sources, utt2spk = ScpTable(args.dir / "sources.scp"), read_datadir(args.source).utt2spk
    spk2utt = utterances_by_speaker({utterance: utt2spk[utterance] for utterance in sources})
    if len(spk2utt) < 2:
        raise BinshiftError(f"{args.source}: a change needs two speakers, found {len(spk2utt)}")
    names = [f"{args.source.name}-mixed-{n + 1:03}" for n in range(settings.num_records)]
    turns = {}
    for name in script.progress(script.share(names, args), "records"):
        samples, turns[name] = splice_record(sources, spk2utt, settings, generator("record", name))
        write_flac(args.dir / f"{name}.flac", samples)
    write_rttm(args.dir / f"rttm.{args.job}", turns)


if __name__ == "__main__":
    script.run(main)
