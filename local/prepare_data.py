#!/usr/bin/env python
"""Stage 0: list a corpus as Kaldi data directories, and check them."""

import sys

from binshift.errors import BinshiftError
from binshift.formats.datadir import read_datadir
from binshift.recipe import script
from binshift.recipe.corpora import ownership
from binshift.recipe.corpora.prepare import CorpusSettings, check_data, prepare_data
from binshift.recipe.corpora.sizes import SizeSettings, fit_sizes


def main() -> None:
    parser = script.parser(__doc__, "data")
    parser.add_argument("--corpus", default="", help="a folder, librispeech or synthetic")
    args = parser.parse_args()
    prepare_data(args.data, args.corpus, script.settings("corpus", CorpusSettings))

    problems = check_data(args.data)
    for problem in problems:
        print(problem, file=sys.stderr)
    if any(problem.level == "error" for problem in problems):
        raise BinshiftError(f"{args.data}: correct the errors above, then run stage 0 again")
    for folder in ownership.given_folders(args.data):
        whose = ownership.origin(folder) if ownership.is_untouched(folder) else "your own lists"
        print(f"  {folder}: {len(read_datadir(folder).wav)} files ({whose})", file=sys.stderr)
    print(f"  {fit_sizes(args.data, script.settings('sizes', SizeSettings))}", file=sys.stderr)


if __name__ == "__main__":
    script.run(main)
