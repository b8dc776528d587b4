#!/usr/bin/env python
"""Sort a data directory's lists and drop what they disagree on, keeping a backup.

e.g.: utils/fix_data_dir.py data/train
"""

from binshift.errors import BinshiftError
from binshift.formats.datadir_checks import check_datadir
from binshift.formats.datadir_tools import repair, write_tables
from binshift.recipe import script


def main() -> None:
    folder = script.parser(__doc__, "datadir").parse_args().datadir
    if all(problem.level == "warning" for problem in check_datadir(folder)):
        print(f"{folder}: nothing to fix")
        return
    tables, notes = repair(folder)
    for note in notes:
        print(note)
    backup = write_tables(folder, tables)
    print(f"{folder}: kept {len(tables['utt2spk'])} utterances; the old lists are in {backup}")
    for problem in check_datadir(folder):
        if problem.level != "warning":
            raise BinshiftError(problem.message)


if __name__ == "__main__":
    script.run(main)
