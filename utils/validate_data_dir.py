#!/usr/bin/env python
"""Check data directories, and warn of speakers that they share.

e.g.: utils/validate_data_dir.py data/train data/dev data/test
"""

import sys
from pathlib import Path

from binshift.formats.datadir_checks import check_datadir, check_shared_speakers
from binshift.recipe import script


def main() -> None:
    parser = script.parser(__doc__)
    parser.add_argument("datadirs", type=Path, nargs="+")
    folders = parser.parse_args().datadirs
    valid = []
    for folder in folders:
        problems = check_datadir(folder)
        for problem in problems:
            print(problem, file=sys.stderr)
        if all(problem.level == "warning" for problem in problems):
            print(f"{folder}: valid")
            valid.append(folder)
    for problem in check_shared_speakers(valid):
        print(problem, file=sys.stderr)
    sys.exit(0 if valid == folders else 1)


if __name__ == "__main__":
    script.run(main)
