#!/usr/bin/env python
"""Copy some speakers, recordings or utterances of a data directory to another.

e.g.: utils/subset_data_dir.py --count 50 data/all data/dev
      utils/subset_data_dir.py --exclude --list data/dev/spk2utt data/all data/train
"""

from pathlib import Path
from typing import get_args

from binshift.core.seeding import generator
from binshift.errors import BinshiftError
from binshift.formats.datadir_files import Keyed
from binshift.formats.datadir_tools import owners, read_tables, subset, write_tables
from binshift.formats.table import read_rows
from binshift.recipe import script


def main() -> None:
    parser = script.parser(__doc__, "source", "destination")
    parser.add_argument("--by", choices=get_args(Keyed), default="speaker")
    parser.add_argument("--exclude", action="store_true", help="copy all the others instead")
    choice = parser.add_mutually_exclusive_group(required=True)
    choice.add_argument("--count", type=int, help="draw this many, the same ones every time")
    choice.add_argument("--list", type=Path, help="a file whose lines start with their names")
    args = parser.parse_args()

    tables = read_tables(args.source)
    present = set(owners(tables, args.by).values())
    if args.list:
        chosen = {row.key for row in read_rows(args.list)}
        if unknown := chosen - present:
            cause = f"{args.source} has no {args.by} {min(unknown)!r}"
            if not args.exclude or unknown == chosen:
                raise BinshiftError(f"{args.list}: {cause}; check the list, and --by")
            print(f"{args.list}: {cause}, nor {len(unknown) - 1} others of the list")
    elif 1 <= args.count <= len(present):
        chosen = set(sorted(present, key=lambda key: generator(key).random())[: args.count])
    else:
        raise BinshiftError(f"{args.source}: has {len(present)} {args.by}s, not {args.count}")
    kept = present - chosen if args.exclude else chosen
    backup = write_tables(args.destination, subset(tables, args.by, kept))
    print(f"{args.destination}: {len(kept)} of {len(present)} {args.by}s")
    if backup:
        print(f"{args.destination}: the old lists are in {backup}")


if __name__ == "__main__":
    script.run(main)
