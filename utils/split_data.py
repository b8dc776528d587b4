#!/usr/bin/env python
"""Split a data directory into DATADIR/splitN/1 to N.

e.g.: utils/split_data.py data/train 8
"""

from typing import get_args

from binshift.formats.datadir_files import Keyed
from binshift.formats.datadir_tools import read_tables, split, write_tables
from binshift.recipe import script


def main() -> None:
    parser = script.parser(__doc__, "datadir")
    parser.add_argument("parts", type=int)
    parser.add_argument(
        "--by", choices=get_args(Keyed), help="what stays whole: speakers, or with rttm recordings"
    )
    args = parser.parse_args()
    tables = read_tables(args.datadir)
    kind: Keyed = args.by or ("recording" if "rttm" in tables else "speaker")
    for number, part in enumerate(split(tables, kind, args.parts), 1):
        write_tables(args.datadir / f"split{args.parts}" / str(number), part)
    print(f"{args.datadir / f'split{args.parts}'}: {args.parts} parts, by {kind}")


if __name__ == "__main__":
    script.run(main)
