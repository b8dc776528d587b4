#!/usr/bin/env python
"""Gather the jobs' spliced records into a data directory."""

from binshift.formats.datadir import DataDir, write_datadir
from binshift.formats.rttm import read_rttm, write_rttm
from binshift.recipe import script
from binshift.recipe.corpora.ownership import SPLICED, needs_splicing, writing_lists


def main() -> None:
    parser = script.parser(__doc__, "dir", "mixed")
    parser.add_argument("--owner", action="store_true", help="only say whose lists are there now")
    args = parser.parse_args()
    if args.owner:
        print("recipe" if needs_splicing(args.mixed) else "user")
        return
    turns = {k: v for part in args.dir.glob("rttm.*") for k, v in read_rttm(part).items()}
    wav = {name: str(args.dir.absolute() / f"{name}.flac") for name in turns}
    with writing_lists(args.mixed, SPLICED):
        write_rttm(args.mixed / "rttm", turns)
        write_datadir(args.mixed, DataDir(wav, utt2spk={name: name for name in turns}))


if __name__ == "__main__":
    script.run(main)
