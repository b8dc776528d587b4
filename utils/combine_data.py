#!/usr/bin/env python
"""Join data directories into one. As in Kaldi, the destination comes first.

e.g.: utils/combine_data.py data/train data/train_read data/train_calls
"""

from pathlib import Path

from binshift.formats.datadir_tools import combine, read_tables, write_tables
from binshift.recipe import script


def main() -> None:
    parser = script.parser(__doc__, "destination")
    parser.add_argument("sources", type=Path, nargs="+")
    args = parser.parse_args()
    tables, left_out = combine({folder: read_tables(folder) for folder in args.sources})
    backup = write_tables(args.destination, tables)
    print(f"{args.destination}: {len(tables['utt2spk'])} utterances")
    for name in left_out:
        print(f"{args.destination}: left out {name}, which not every source has")
    if backup:
        print(f"{args.destination}: the old lists are in {backup}")


if __name__ == "__main__":
    script.run(main)
